package selector

import (
	"cmp"
	"slices"
)

// maxOutlined bounds the steps that a path takes over from the one whose filter it is in.
const maxOutlined = 100

// Outline is the paths of a select, for tools that reason about a rule without running it.
type Outline struct {
	Paths []*Path
	// Whole is set if the select is one path, and Tested if it is one Test of a path.
	Whole, Tested *Path
}

// Path is a path of a select. One in a filter begins with the steps that lead to the filter's items.
type Path struct {
	// FromItem says that it begins at the item of forEach, rather than at the object.
	FromItem bool
	Steps    []Step
	// Inherited counts the steps that lead to its @.
	Inherited int
	// Offset is where it begins in the source, in bytes.
	Offset int
	Test   Test
}

// Step follows one of Keys, or else what Kind says.
type Step struct {
	Kind StepKind
	Keys []Name
}

// Name is a constant key, and where it stands in the source, in bytes.
type Name struct {
	Text   string
	Offset int
}

// StepKind says which members a step takes.
type StepKind uint8

// The kinds of step.
const (
	Named    StepKind = iota
	Each              // a wildcard or slice
	Filtered          // those that pass a filter
	Computed          // one that is known only at run time
	Anywhere          // a descent, or a place that cannot be told
)

// Test is what a select asks of the presence of a path. A test and its opposite differ in sign.
type Test int8

// The tests. A path whose value is used has none.
const (
	IsDefined   Test = 1
	IsNotEmpty  Test = 2
	IsTrue      Test = 3
	IsUndefined      = -IsDefined
	IsEmpty          = -IsNotEmpty
	IsFalse          = -IsTrue
)

// Outline returns the paths of the select. The offsets mean nothing for a select from PathOf or Conditions.
func (s *Select) Outline() Outline {
	var o Outline
	if top := o.add(s.tree, &Path{FromItem: true}); top != nil && top.Test != 0 {
		o.Tested = top
	} else {
		o.Whole = top
	}
	return o
}

// add adds the paths in x, where item leads to what @ stands for. If x is a path or a test of one, it returns that path.
func (o *Outline) add(x expr, item *Path) *Path {
	if p, ok := x.(*path); ok {
		return o.addPath(p, item)
	}
	var last *Path
	for _, operand := range operandsOf(x) {
		last = o.add(operand, item)
	}
	c, isCall := x.(*call)
	switch {
	case !isCall || last == nil || c.function.test == 0:
		return nil
	case last.Test == 0:
		last.Test = c.function.test
	case c.function.test == IsFalse:
		last.Test = -last.Test
	default:
		return nil
	}
	return last
}

func (o *Outline) addPath(p *path, item *Path) *Path {
	outlined := &Path{Offset: int(p.offset)}
	if p.fromItem {
		outlined = &Path{Offset: int(p.offset), FromItem: item.FromItem, Steps: slices.Clone(item.Steps), Inherited: len(item.Steps)}
	}
	o.Paths = append(o.Paths, outlined)
	for i, s := range p.steps {
		// The key in ..name is part of the descent.
		if s.kind != keyStep || i == 0 || p.steps[i-1].kind != descentStep {
			outlined.Steps = append(outlined.Steps, s.outline())
		}
		for _, arg := range s.args {
			switch {
			case s.kind == itemKeyStep:
				o.add(arg, item)
			case s.kind == filterStep && len(outlined.Steps) <= maxOutlined:
				o.add(arg, outlined)
			default:
				o.add(arg, &Path{Steps: []Step{{Kind: Anywhere}}})
			}
		}
	}
	return outlined
}

func (s step) outline() Step {
	switch s.kind {
	case keyStep:
		return Step{Keys: []Name{{s.key, int(s.offset)}}}
	case itemKeyStep, computedStep:
		return Step{Kind: Computed}
	case descentStep:
		return Step{Kind: Anywhere}
	case filterStep:
		return Step{Kind: Filtered}
	case wildcardStep, sliceStep:
		return Step{Kind: Each}
	}
	var union Step
	for _, arg := range s.args {
		key, _ := arg.(constant)
		if !isScalar(key.value) {
			return Step{Kind: Each}
		}
		union.Keys = append(union.Keys, Name{key.value.Text(), int(cmp.Or(key.offset, s.offset))})
	}
	return union
}
