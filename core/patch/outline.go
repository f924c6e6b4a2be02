package patch

import (
	"iter"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/render"
	"dragnet/core/selector"
)

// Outline is what is known of an operation without running it.
type Outline struct {
	Op v1beta1.PatchOp
	// Select may be nil.
	Select *selector.Select
	// Relative says that Steps begin at the selected item.
	Relative bool
	// Steps are Named or Computed. Their offsets are a lower bound.
	Steps []selector.Step
	// Actions are the templates in the path.
	Actions []*render.Text
	Value   *render.Value
}

// Outline describes each operation.
func (p Patch) Outline() []Outline {
	outlines := make([]Outline, len(p))
	for i, o := range p {
		out := Outline{Op: o.op, Select: o.selector, Relative: o.path.relative, Value: o.value}
		offset := 0
		for _, s := range o.path.segments {
			step := selector.Step{Kind: selector.Computed}
			if offset++; len(s) == 0 {
				continue // the whole object, to a merge
			} else if len(s) == 1 && s[0].text != "" {
				step = selector.Step{Keys: []selector.Name{{Text: s[0].text, Offset: offset}}}
			}
			out.Steps = append(out.Steps, step)
			for _, piece := range s {
				if offset += len(piece.text); piece.action != nil {
					out.Actions = append(out.Actions, piece.action)
				}
			}
		}
		outlines[i] = out
	}
	return outlines
}

// Keys yields the constant keys in the paths and values. It is much cheaper than Outline.
func (p Patch) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, o := range p {
			for _, s := range o.path.segments {
				if len(s) == 1 && !yield(s[0].text) {
					return
				}
			}
			if !keysIn(o.value.Sketch(), yield) {
				return
			}
		}
	}
}

func keysIn(v *doc.Value, yield func(string) bool) bool {
	for _, m := range v.Members() {
		if !yield(m.Key) || !keysIn(m.Value, yield) {
			return false
		}
	}
	return true
}
