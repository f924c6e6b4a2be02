package explain

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

// veil hides the values that are, or may come from, those of a Secret.
type veil struct {
	off     bool
	tainted offline.Taint
	// numbers tells hidden values apart, so that a change still shows.
	numbers map[string]int
}

func newVeil(object *doc.Value, off bool) *veil {
	return &veil{off: off, tainted: offline.TaintOf(object), numbers: map[string]int{}}
}

// forRule hides the values in the account of a rule, and returns what does so in the object that it
// sees. It must be called for each rule in the order in which they ran.
func (v *veil) forRule(r *Rule) (cover func(*doc.Value) *doc.Value) {
	hides := v.tainted.Reaches(&r.Outcome) && !v.off

	r.Generated = slices.Clone(r.Generated)
	for i, object := range r.Generated {
		if hides || !v.off && bool(offline.TaintOf(object)) {
			r.Generated[i] = v.hide(object, doc.Pointer{})
		}
	}
	if !hides {
		return func(object *doc.Value) *doc.Value { return object }
	}
	r.Patch, r.Criteria = slices.Clone(r.Patch), slices.Clone(r.Criteria)
	for i, edit := range r.Patch {
		r.Patch[i].Value = v.hide(edit.Value, edit.Path)
	}
	for i, c := range r.Criteria {
		r.Criteria[i] = v.criterion(c)
	}
	if r.ForEach != nil {
		r.ForEach = new(v.criterion(*r.ForEach))
	}
	return func(object *doc.Value) *doc.Value { return v.hide(object, doc.Pointer{}) }
}

// object hides the values of the object as the last rule left it.
func (v *veil) object(object *doc.Value) *doc.Value {
	if v.off || !bool(v.tainted) {
		return object
	}
	return v.hide(object, doc.Pointer{})
}

func (v *veil) criterion(c engine.CriterionTrace) engine.CriterionTrace {
	if slices.ContainsFunc(offline.PublicFields, func(p doc.Pointer) bool { return c.Select == "$."+strings.Join(p, ".") }) {
		return c
	}
	c.Values, c.Reads = slices.Clone(c.Values), slices.Clone(c.Reads)
	for i, value := range c.Values {
		c.Values[i] = v.hide(value, nil)
	}
	for i, read := range c.Reads {
		c.Reads[i].Value = v.hide(read.Value, read.Keys)
	}
	if c.Error != "" {
		c.Error = "(hidden)" // it may quote a value
	}
	return c
}

// hide replaces the strings and numbers in value, which is at path in an object, or for nil anywhere.
func (v *veil) hide(value *doc.Value, path doc.Pointer) *doc.Value {
	switch value.Kind() {
	case doc.String, doc.Number:
		if slices.ContainsFunc(offline.PublicFields, func(p doc.Pointer) bool { return slices.Equal(p, path) }) {
			return value
		}
		text := string(value.JSON())
		if v.numbers[text] == 0 {
			v.numbers[text] = len(v.numbers) + 1
		}
		return doc.NewString(fmt.Sprintf("(hidden %d)", v.numbers[text]))
	case doc.List, doc.Object:
		members := slices.Clone(value.Members())
		for i, m := range members {
			var below doc.Pointer
			if path != nil && len(path) < 2 {
				below = append(slices.Clip(path), m.Key)
			}
			members[i].Value = v.hide(m.Value, below)
		}
		if value.Kind() == doc.List {
			return doc.ListOf(members)
		}
		return doc.NewObject(members...)
	}
	return value
}
