package render

import (
	"fmt"
	"strings"
	"text/template/parse"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/intern"
	"dragnet/core/yamldoc"
)

// maxShapes bounds the layouts that a machine remembers; loops give one for each length.
const maxShapes = 16

// Value is a template whose output is read as YAML. It is safe for concurrent use.
type Value struct {
	constant *doc.Value
	program  *program
	// shape is the YAML around the actions, if that is always the same.
	shape *shape

	// tree is set instead of program for a value written as YAML, and texts lists its templates.
	tree  *tree
	texts []*Text

	sameForItems bool
}

// CompileValue parses a template, and as much of the YAML as is known before it runs.
func CompileValue(source string) (*Value, error) { return values.Get(source, compileValue) }

var values intern.Table[Value]

func compileValue(source string) (*Value, error) {
	if !strings.Contains(source, "{{") {
		v, err := yamldoc.Parse(source)
		if err != nil {
			return nil, notYAML(err)
		}
		return &Value{constant: v}, nil
	}
	p, err := compile(source, true)
	if err != nil {
		return nil, err
	}
	v := &Value{program: p, sameForItems: p.sameForItems()}
	if !p.branches {
		v.shape, err = parseShape(p.skeleton())
	}
	return v, err
}

func notYAML(err error) error {
	return fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
}

// skeleton returns the output of a template that does not branch.
func (p *program) skeleton() string {
	var out strings.Builder
	holes := 0
	for _, node := range p.trees[mainName].Root.Nodes {
		switch n := node.(type) {
		case *parse.TextNode:
			out.Write(n.Text)
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				out.WriteString(hole{}.marker(holes))
				holes++
			}
		}
	}
	return out.String()
}

// Keys returns how many captured keys the template needs for its .#N.
func (v *Value) Keys() int {
	keys := 0
	if v.program != nil {
		keys = v.program.keys
	}
	for _, text := range v.texts {
		keys = max(keys, text.Keys())
	}
	return keys
}

// Reads returns the leading keys of what the template reads of .Target.
func (v *Value) Reads() [][]string {
	paths := v.program.targetPaths()
	for _, text := range v.texts {
		paths = append(paths, text.Reads()...)
	}
	return paths
}

// Render runs the template, and takes the size of the result from the rule's output budget.
func (v *Value) Render(in *Input) (*doc.Value, error) {
	var err error
	result := v.constant
	switch {
	case v.sameForItems && in.resultOf == v && in.resultAt == in.Context.Object:
		result = in.result
	case v.program != nil:
		result, err = v.execute(in)
	case v.tree != nil:
		result, err = v.tree.render(in)
	}
	if err != nil {
		return nil, err
	}
	in.result, in.resultOf, in.resultAt = result, v, in.Context.Object
	in.Context.Budget.Write(result.Size())
	return result, in.Context.Budget.Err()
}

func (v *Value) execute(in *Input) (*doc.Value, error) {
	m := v.program.acquire()
	defer m.release()
	err := m.run(in)
	s := v.shape
	if s == nil && err == nil {
		s, err = m.shape()
	}
	if err != nil {
		return nil, err
	}
	return s.fill(m.holes, m.budget)
}

// shape parses the output, which holds the author's text and markers but nothing of the request.
// It costs the same steps whether or not it is remembered, so that the verdict never varies.
func (m *machine) shape() (*shape, error) {
	if !m.budget.Spend(yamlSteps(m.out) + budget.Product(len(m.holes), 100)) {
		return nil, m.budget.Err()
	}
	if s, ok := m.shapes[string(m.out)]; ok {
		return s, nil
	}
	s, err := parseShape(string(m.out))
	if err == nil && len(m.out) <= maxKept {
		if m.shapes == nil || len(m.shapes) == maxShapes {
			m.shapes = map[string]*shape{}
		}
		m.shapes[string(m.out)] = s
	}
	return s, err
}
