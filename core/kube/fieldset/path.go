package fieldset

import (
	"cmp"
	"encoding/json"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v7/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v7/value"

	"dragnet/core/doc"
)

// Path leads to a field. As JSON it is a list of the keys of fieldsV1: f:NAME in a map, and k:{KEYS} or v:VALUE in a list.
type Path fieldpath.Path

// Field returns the path through nested maps.
func Field(names ...string) (p Path) {
	for _, name := range names {
		p = append(p, fieldpath.FieldNameElement(name))
	}
	return p
}

// MarshalJSON implements json.Marshaler.
func (p Path) MarshalJSON() ([]byte, error) {
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i], _ = fieldpath.SerializePathElement(step) // it came from JSON
	}
	return json.Marshal(steps)
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Path) UnmarshalJSON(data []byte) error {
	var steps []string
	err := json.Unmarshal(data, &steps)
	for _, text := range steps {
		step, stepErr := fieldpath.DeserializePathElement(text)
		*p, err = append(*p, step), cmp.Or(err, stepErr)
	}
	return err
}

func (p Path) String() string { return fieldpath.Path(p).String() }

// HasPrefix reports whether p is, or is below, another path.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && p[:len(prefix)].Equal(prefix)
}

// Equal reports whether two paths are the same.
func (p Path) Equal(other Path) bool { return fieldpath.Path(p).Equals(fieldpath.Path(other)) }

// In reports whether a set, which may be nil, has the field or anything below it.
func (p Path) In(set *Set) bool { return below(set, p...) != nil }

// IsKey reports whether the field is one of those that name a list item.
func (p Path) IsKey() bool {
	last := len(p) - 1
	return last > 0 && p[last].FieldName != nil && p[last-1].Key != nil && identity(p[last-1]).Get(*p[last].FieldName) != nil
}

// Get returns the field's value in v, or nil.
func (p Path) Get(v *doc.Value) *doc.Value {
	for _, step := range p {
		v = v.At(position(v, step))
	}
	return v
}

// With returns a copy of v in which the field is leaf. Without a leaf, the field goes, and so do the
// containers that this empties; a key takes its item along.
func (p Path) With(v, leaf *doc.Value) *doc.Value {
	if len(p) == 0 {
		return leaf
	}
	at := position(v, p[0])
	if at < 0 && leaf == nil {
		return v
	}
	child := p[1:].With(cmp.Or(v.At(at), identity(p[0])), leaf)
	if leaf == nil && (len(p) == 2 && p.IsKey() || len(p) > 1 && child.IsContainer() && child.Len() == 0) {
		child = nil
	}
	if name := p[0].FieldName; name != nil {
		return v.With(*name, child)
	}
	var items []*doc.Value
	for _, m := range v.Members() {
		items = append(items, m.Value)
	}
	if at < 0 {
		return doc.NewList(append(items, child)...)
	}
	items[at] = child
	return doc.NewList(items...)
}

// identity returns the keys or the value that a step into a list names, or nil.
func identity(step fieldpath.PathElement) (id *doc.Value) {
	if step.Value != nil {
		id, _ = doc.FromGo((*step.Value).Unstructured()) // it came from JSON
	}
	for _, key := range *cmp.Or(step.Key, &value.FieldList{}) {
		id = id.With(key.Name, identity(fieldpath.ValueElement(key.Value)))
	}
	return id
}

// position returns that of the member of v that a step leads to, or -1.
func position(v *doc.Value, step fieldpath.PathElement) int {
	if step.FieldName != nil {
		return v.Find(*step.FieldName)
	}
	if v.Kind() != doc.List {
		return -1
	}
	id := identity(step)
	return slices.IndexFunc(v.Members(), func(item doc.Member) bool { return identifies(id, item.Value) })
}

// identifies allows for keys that item lacks, as the API server fills in defaults such as a port's protocol.
func identifies(id, item *doc.Value) bool {
	if id.Kind() != doc.Object {
		return doc.Equal(id, item)
	}
	return !slices.ContainsFunc(id.Members(), func(key doc.Member) bool {
		return item.Get(key.Key) != nil && !doc.Equal(item.Get(key.Key), key.Value)
	})
}
