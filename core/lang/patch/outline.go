package patch

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/celexpr"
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
	// When and CEL may be nil.
	When, CEL *celexpr.Expression
}

// Outline describes each operation.
func (p Patch) Outline() []Outline {
	outlines := make([]Outline, len(p))
	for i, o := range p {
		out := Outline{Op: o.op, Select: o.selector, Relative: o.path.relative, Value: o.value, When: o.when, CEL: o.cel}
		offset := 0
		for _, s := range o.path.segments {
			step := selector.Step{Kind: selector.Computed}
			offset++
			if len(s) == 0 {
				continue // the whole object, to a merge
			}
			if len(s) == 1 && s[0].text != "" {
				step = selector.Step{Keys: []selector.Name{{Text: s[0].text, Offset: offset}}}
			}
			out.Steps = append(out.Steps, step)
			for _, piece := range s {
				offset += len(piece.text)
				if piece.action != nil {
					out.Actions = append(out.Actions, piece.action)
				}
			}
		}
		outlines[i] = out
	}
	return outlines
}

// HasKey reports whether a constant key in a path or value passes a test.
func (p Patch) HasKey(test func(string) bool) bool {
	passes := func(s segment) bool { return len(s) == 1 && test(s[0].text) }
	return slices.ContainsFunc(p, func(o operation) bool { return slices.ContainsFunc(o.path.segments, passes) || o.value.HasKey(test) })
}

// Target returns the constant keys that the place of the operation is certain to begin with.
func (o Outline) Target() (keys []string) {
	steps := o.Steps
	if o.Relative {
		selected := o.Select.Outline().Whole
		if selected == nil {
			return nil
		}
		steps = slices.Concat(selected.Steps, steps)
	}
	for _, step := range steps {
		// An index may come to mean another item.
		if step.Kind != selector.Named || len(step.Keys) != 1 || strings.Trim(step.Keys[0].Text, "-0123456789") == "" {
			break
		}
		keys = append(keys, step.Keys[0].Text)
	}
	return keys
}
