package patch

import (
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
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

// HasKey reports whether a constant key in a path or value passes a test. It is much cheaper than Outline.
func (p Patch) HasKey(test func(string) bool) bool {
	for i := range p {
		if slices.ContainsFunc(p[i].path.segments, func(s segment) bool { return len(s) == 1 && test(s[0].text) }) || p[i].value.HasKey(test) {
			return true
		}
	}
	return false
}
