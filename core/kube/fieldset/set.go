// Package fieldset relates the field sets of server-side apply, as structured-merge-diff reads them, to documents.
package fieldset

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v7/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v7/value"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// Set is the fields that a manager holds.
type Set = fieldpath.Set

// Entry is an entry of metadata.managedFields.
type Entry struct {
	Manager string
	// Applied says that it is from a server-side apply to the object itself.
	Applied bool
	fields  *doc.Value
}

// Entries yields the managedFields of an object.
func Entries(object *doc.Value) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, m := range object.Get("metadata", "managedFields").Members() {
			applied := m.Value.Get("operation").Text() == "Apply" && m.Value.Get("subresource") == nil
			if !yield(Entry{m.Value.Get("manager").Text(), applied, m.Value.Get("fieldsV1")}) {
				return
			}
		}
	}
}

// Fields parses the set. What is not one gives an empty set.
func (e Entry) Fields() *Set {
	set := fieldpath.NewSet()
	if set.FromJSON(bytes.NewReader(e.fields.JSON())) != nil {
		return fieldpath.NewSet()
	}
	return set
}

// below returns the part of a set below some steps. It is empty for a leaf, and nil if the set lacks the field.
func below(set *Set, steps ...fieldpath.PathElement) *Set {
	for _, step := range steps {
		if set == nil {
			return nil
		}
		child, _ := set.Children.Get(step)
		if child == nil && set.Members.Has(step) {
			child = &Set{}
		}
		set = child
	}
	return set
}

// stepsOf returns the first steps of the paths in a set.
func stepsOf(set *Set) []fieldpath.PathElement {
	steps := slices.Collect(set.Children.All())
	for step := range set.Members.All() {
		if _, hasChildren := set.Children.Get(step); !hasChildren {
			steps = append(steps, step)
		}
	}
	return steps
}

// Leaves returns the fields of a set, which may be nil, that have no others below them.
func Leaves(set *Set) (leaves []Path) {
	cmp.Or(set, &Set{}).Leaves().Iterate(func(p fieldpath.Path) { leaves = append(leaves, Path(p.Copy())) })
	return leaves
}

// Covers reports whether a manager that applied want still holds all its fields. The API server takes a
// field out of the set when someone else changes or removes it, but not when it fills in defaults, respells
// a quantity or lets a webhook patch the apply. So this tells drift from what only looks like it.
func Covers(set *Set, want, live *doc.Value) bool {
	switch {
	case set == nil:
		// An empty list that merges by key is in no set.
		return want.IsContainer() && want.Len() == 0 && live.Len() == 0
	case set.Empty():
		// A map is a leaf if it is replaced whole, but also if its keys have all been taken.
		return want.Kind() != doc.Object || contains(live, want)
	case want.Kind() == doc.Object:
		return !slices.ContainsFunc(want.Members(), func(m doc.Member) bool {
			return !Covers(below(set, fieldpath.FieldNameElement(m.Key)), m.Value, live.Get(m.Key))
		})
	}
	steps := stepsOf(set)
	ids := make([]*doc.Value, len(steps))
	for i, step := range steps {
		ids[i] = identity(step)
	}
	return !slices.ContainsFunc(want.Members(), func(m doc.Member) bool {
		at := slices.IndexFunc(ids, func(id *doc.Value) bool { return identifies(id, m.Value) })
		if at < 0 {
			return true
		}
		item := below(set, steps[at])
		return m.Value.Kind() == doc.Object && item.Empty() || !Covers(item, m.Value, Path{steps[at]}.Get(live))
	})
}

// contains reports whether live is want with more keys.
func contains(live, want *doc.Value) bool {
	if !want.IsContainer() {
		return doc.Equal(live, want)
	}
	for i, m := range want.Members() {
		if want.Kind() == doc.List && !contains(live.At(i), m.Value) || want.Kind() == doc.Object && !contains(live.Get(m.Key), m.Value) {
			return false
		}
	}
	return true
}

// Unowned returns the fields that belong to nobody, such as those of a webhook, in maps in which only own has
// fields. The API server removes such a map whole when own leaves it.
func Unowned(live *doc.Value, own, others *Set) (unowned []Path) {
	var walk func(at Path)
	walk = func(at Path) {
		v, set := at.Get(live), below(own, at...)
		if set == nil || set.Empty() {
			return
		}
		for _, step := range stepsOf(set) {
			walk(slices.Concat(at, Path{step}))
		}
		// Every object keeps its root and its metadata.
		if v.Kind() != doc.Object || Field("metadata").HasPrefix(at) || at.In(others) {
			return
		}
		for _, m := range v.Members() {
			if !Field(m.Key).In(set) {
				unowned = append(unowned, slices.Concat(at, Field(m.Key)))
			}
		}
	}
	walk(nil)
	return unowned
}

// Project returns the parts of v, which is of the type t, that a set names.
func Project(v *doc.Value, t *schema.Type, set *Set) *doc.Value {
	// An empty set stands for a value as a whole, or for an empty map. Requests that were written
	// as {} must not come back with their defaults.
	if !v.IsContainer() || set.Empty() && t.Child("").Form() != schema.Quantity {
		return v
	}
	var kept []doc.Member
	stepTo := func(m doc.Member) fieldpath.PathElement { return fieldpath.FieldNameElement(m.Key) }
	if steps := stepsOf(set); v.Kind() == doc.List && len(steps) > 0 {
		stepTo = func(m doc.Member) fieldpath.PathElement { return stepLike(steps[0], m.Value) }
	}
	for _, m := range v.Members() {
		if part := below(set, stepTo(m)); part != nil {
			kept = append(kept, doc.Member{Key: m.Key, Value: Project(m.Value, t.Child(m.Key), part)})
		}
	}
	return doc.Container(v.Kind(), kept)
}

// stepLike returns the step to a list item, with the same keys as that to another item has.
func stepLike(other fieldpath.PathElement, item *doc.Value) fieldpath.PathElement {
	if other.Key == nil {
		return fieldpath.ValueElement(value.NewValueInterface(item.Go()))
	}
	var keys []value.Field
	for _, key := range *other.Key {
		keys = append(keys, value.Field{Name: key.Name, Value: value.NewValueInterface(item.Get(key.Name).Go())})
	}
	return fieldpath.KeyElement(keys...)
}
