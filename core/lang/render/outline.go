package render

import (
	"maps"
	"slices"

	"dragnet/core/doc"
)

// Outline is what is known of a template without running it.
type Outline struct {
	// Functions lists those that it calls.
	Functions []string
	// Target and Item hold the leading keys of what it reads of .Target and .SelectedItem.
	Target, Item [][]string
}

func (o *Outline) add(p *program) {
	if p == nil {
		return
	}
	o.Functions = append(o.Functions, slices.Sorted(maps.Keys(p.functions))...)
	o.Target = append(o.Target, sorted(p.targetPaths())...)
	if item := p.reads.of("SelectedItem"); item != nil {
		o.Item = append(o.Item, sorted(item.paths(nil))...)
	}
}

func sorted(paths [][]string) [][]string {
	slices.SortFunc(paths, slices.Compare)
	return paths
}

// OutlineOf outlines templates as if they were one. Any may be nil.
func OutlineOf(texts ...*Text) (o Outline) {
	for _, t := range texts {
		if t != nil && t.program != nil {
			// t.program would keep the trees for as long as the rule lives.
			p, _ := compile(t.source, false)
			o.add(p)
		}
	}
	return o
}

// Outline outlines all templates in the value.
func (v *Value) Outline() Outline {
	o := OutlineOf(v.texts...)
	o.add(v.program)
	return o
}

// Computed stands, in a sketch, for what is known only at run time. Compare with the pointer.
var Computed = doc.NewString("{{ }}")

// Sketch returns the value with Computed in place of what templates yield, and without computed keys.
func (v *Value) Sketch() *doc.Value {
	switch {
	case v.constant != nil:
		return v.constant
	case v.tree != nil:
		return v.tree.sketch()
	case v.shape != nil:
		return v.shape.sketch()
	}
	return Computed
}

func (t *tree) sketch() *doc.Value {
	if t.constant != nil {
		return t.constant
	}
	var members []doc.Member
	for i, key := range t.keys {
		if key.constant != nil {
			members = append(members, doc.Member{Key: key.constant.Text(), Value: t.values[i].sketch()})
		}
	}
	return sketchOf(t.kind, members)
}

func (s *shape) sketch() *doc.Value {
	if s.constant != nil {
		return s.constant
	}
	var members []doc.Member
	for _, e := range s.entries {
		if e.value != nil && e.key.constant != nil {
			members = append(members, doc.Member{Key: e.key.constant.Text(), Value: e.value.sketch()})
		}
	}
	return sketchOf(s.kind, members)
}

func sketchOf(kind doc.Kind, members []doc.Member) *doc.Value {
	switch kind {
	case doc.List:
		return doc.ListOf(members)
	case doc.Object:
		return doc.NewObject(members...)
	}
	return Computed
}

// HasKey reports whether a key of the sketch passes a test. It allocates nothing.
func (v *Value) HasKey(test func(string) bool) bool {
	return hasKey(v.constant, test) || v.tree != nil && v.tree.hasKey(test) || v.shape != nil && v.shape.hasKey(test)
}

func hasKey(v *doc.Value, test func(string) bool) bool {
	return slices.ContainsFunc(v.Members(), func(m doc.Member) bool { return test(m.Key) || hasKey(m.Value, test) })
}

func (t *tree) hasKey(test func(string) bool) bool {
	for i, key := range t.keys {
		if test(key.constant.Text()) || t.values[i].hasKey(test) {
			return true
		}
	}
	return hasKey(t.constant, test)
}

func (s *shape) hasKey(test func(string) bool) bool {
	return slices.ContainsFunc(s.entries, func(e entry) bool { return e.value != nil && (test(e.key.constant.Text()) || e.value.hasKey(test)) })
}
