// Package fieldset reads the field sets of server-side apply (fieldsV1), and the objects that they describe.
package fieldset

import (
	"slices"
	"strings"

	"dragnet/core/doc"
)

// Path leads to a field. Its steps are keys of a set: f:NAME in a map, and in a list k:{KEYS} or v:VALUE.
type Path []string

// Leaves returns the fields of a set that have no others below them.
func Leaves(set *doc.Value) (leaves []Path) {
	for _, m := range set.Members() {
		if m.Key == "." {
			continue
		}
		below := Leaves(m.Value)
		if below == nil {
			below = []Path{nil}
		}
		for _, rest := range below {
			leaves = append(leaves, slices.Concat(Path{m.Key}, rest))
		}
	}
	return leaves
}

// In reports whether a set has the field.
func (p Path) In(set *doc.Value) bool { return set.Get(p...) != nil }

// String returns the path for people to read.
func (p Path) String() string {
	steps := make(doc.Pointer, len(p))
	for i, step := range p {
		_, steps[i], _ = strings.Cut(step, ":")
	}
	return steps.String()
}

// IsKey reports whether the field is one of those that name a list item.
func (p Path) IsKey() bool {
	if len(p) < 2 {
		return false
	}
	name, inMap := strings.CutPrefix(p[len(p)-1], "f:")
	return inMap && strings.HasPrefix(p[len(p)-2], "k:") && identity(p[len(p)-2]).Get(name) != nil
}

// Get returns the field's value in v, or nil.
func (p Path) Get(v *doc.Value) *doc.Value {
	for _, step := range p {
		v = v.At(find(v, step))
	}
	return v
}

// With returns a copy of v in which the field is leaf. Without a leaf, the field goes, and so do the
// containers that this empties; a key takes its item along.
func (p Path) With(v, leaf *doc.Value) *doc.Value {
	if len(p) == 0 {
		return leaf
	}
	at := find(v, p[0])
	if at < 0 && leaf == nil {
		return v
	}
	name, inMap := strings.CutPrefix(p[0], "f:")
	child := v.At(at)
	if child == nil && !inMap {
		child = identity(p[0])
	}
	if child = p[1:].With(child, leaf); leaf == nil && (len(p) == 2 && p.IsKey() || len(p) > 1 && child.IsContainer() && child.Len() == 0) {
		child = nil
	}
	if inMap {
		return v.With(name, child)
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
func identity(step string) *doc.Value {
	_, text, _ := strings.Cut(step, ":")
	id, _ := doc.Parse([]byte(text))
	return id
}

// find returns the position of the member that a step leads to, or -1.
func find(v *doc.Value, step string) int {
	if name, inMap := strings.CutPrefix(step, "f:"); inMap {
		return v.Find(name)
	}
	if v.Kind() != doc.List {
		return -1
	}
	id := identity(step)
	return slices.IndexFunc(v.Members(), func(item doc.Member) bool { return names(id, item.Value) })
}

// names allows for keys that item lacks, as the API server fills in defaults such as a port's protocol.
func names(id, item *doc.Value) bool {
	if id.Kind() != doc.Object {
		return doc.Equal(id, item)
	}
	return !slices.ContainsFunc(id.Members(), func(key doc.Member) bool {
		return item.Get(key.Key) != nil && !doc.Equal(item.Get(key.Key), key.Value)
	})
}
