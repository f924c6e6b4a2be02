package selector

import (
	"slices"

	"dragnet/core/doc"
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

var presenceTests = map[string]Test{"isDefined": IsDefined, "isUndefined": IsUndefined, "isEmpty": IsEmpty, "isNotEmpty": IsNotEmpty}

// Outline parses the select again, as compiled rules are too many to keep this.
func (s *Select) Outline() Outline {
	tokens, _ := tokenize(s.source)
	p := &parser{source: s.source, tokens: tokens, outline: &outliner{}}
	t := p.expression()
	outline := Outline{Paths: p.outline.paths, Whole: t.path}
	if t.path != nil && t.path.Test != 0 {
		outline.Whole, outline.Tested = nil, t.path
	}
	return outline
}

// outliner listens to the parser. It is nil, as is every *Path, while a select is compiled.
type outliner struct {
	paths []*Path
	// item is what @ stands for, or nil for the item of forEach.
	item *Path
}

func (o *outliner) begin(first token) *Path {
	if o == nil {
		return nil
	}
	path := &Path{Offset: first.start, FromItem: first.is("@")}
	if path.FromItem && o.item != nil {
		path.FromItem, path.Steps, path.Inherited = o.item.FromItem, slices.Clone(o.item.Steps), len(o.item.Steps)
	}
	o.paths = append(o.paths, path)
	return path
}

// enter makes @ the item of a filter on path or, in any other bracket, something unknown.
func (o *outliner) enter(path *Path, isFilter bool) (outer *Path) {
	if o == nil {
		return nil
	}
	if outer, o.item = o.item, (&Path{Steps: []Step{{Kind: Anywhere}}}); isFilter && len(path.Steps) < maxOutlined {
		o.item = &Path{FromItem: path.FromItem, Steps: append(slices.Clip(path.Steps), Step{Kind: Filtered})}
	}
	return outer
}

func (o *outliner) leave(outer *Path) {
	if o != nil {
		o.item = outer
	}
}

func (p *Path) add(kind StepKind) {
	if p != nil {
		p.Steps = append(p.Steps, Step{Kind: kind})
	}
}

func (p *Path) addKey(text string, at token) {
	if p != nil {
		p.Steps = append(p.Steps, Step{Keys: []Name{{text, at.start}}})
	}
}

// addToUnion adds a key to the last step.
func (p *Path) addToUnion(key *doc.Value, at token) {
	if p == nil {
		return
	}
	if last := &p.Steps[len(p.Steps)-1]; !key.IsSet() || key.IsContainer() {
		*last = Step{Kind: Each}
	} else if last.Kind == Named {
		last.Keys = append(last.Keys, Name{key.Text(), at.start})
	}
}

// tested returns p with the test noted, or nil if the test is none or not of the path itself.
func (p *Path) tested(test Test) *Path {
	if p == nil || p.Test != 0 || test == 0 {
		return nil
	}
	p.Test = test
	return p
}

func (p *Path) negated() *Path {
	if p == nil || p.Test == 0 {
		return p.tested(IsFalse)
	}
	p.Test = -p.Test
	return p
}
