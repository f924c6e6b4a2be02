package render

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"
	"text/template/parse"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/intern"
	"dragnet/core/yamldoc"
)

// maxLayouts bounds the layouts that an executor remembers; loops give one for each length.
const maxLayouts = 16

// Value is a template whose output is read as YAML. It is safe for concurrent use.
type Value struct {
	// source is set for a value that is written as a string.
	source string
	// program is set for a value that is one template, written as a string.
	program *program
	// root is nil if the program's output must be parsed each time, as with an if or a range.
	root *node

	outline                       Outline
	sameForItems, sameForRequests bool
	// kept is the last result of a value that is the same for all requests.
	kept atomic.Pointer[keptResult]
}

// keptResult is what a value gave for the params of a rule. Reusing it takes the same steps, so that the verdict never varies.
type keptResult struct {
	params, value *doc.Value
	steps         int
}

// maxKeptResult bounds the bytes that a value holds on to, as a namespace's allowance counts only the text of its rules.
const maxKeptResult = 1024

// CompileJSON compiles the JSON of a rule's value: a string as by CompileValue, and anything else as
// a value in which each string is a template. No JSON at all is an empty string.
func CompileJSON(data []byte) (*Value, error) {
	if len(data) == 0 {
		return CompileValue("")
	}
	source, err := doc.Parse(data)
	if err != nil {
		return nil, err
	}
	if source.Kind() == doc.String {
		return CompileValue(source.Text())
	}
	v := &Value{}
	v.root, err = v.compileStrings(source)
	v.sameForItems, v.sameForRequests = v.outline.sameForItems(), v.outline.sameForRequests()
	return v, err
}

func (v *Value) compileStrings(source *doc.Value) (*node, error) {
	if strings.Contains(source.Text(), "{{") {
		text, err := CompileText(source.Text())
		v.outline.Add(OutlineOf(text))
		return &node{template: text}, err
	}
	return containerNode(source, func(i int, m doc.Member) (entry, error) {
		key, keyErr := v.compileStrings(doc.NewString(m.Key))
		value, err := v.compileStrings(m.Value)
		if err := cmp.Or(keyErr, err); err != nil {
			return entry{}, fmt.Errorf("%s: %w", cmp.Or(m.Key, fmt.Sprint("item ", i)), err)
		}
		return entry{key: key, value: value}, nil
	})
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
		return &Value{source: source, root: &node{constant: v}}, nil
	}
	p, err := compile(source, true)
	if err != nil {
		return nil, err
	}
	v := &Value{source: source, program: p, outline: p.outline()}
	v.sameForItems, v.sameForRequests = v.outline.sameForItems(), v.outline.sameForRequests()
	if !p.branches {
		v.root, err = parseNode(p.markedYAML())
	}
	return v, err
}

func notYAML(err error) error {
	return fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
}

// markedYAML returns the output of a template that does not branch, with a marker for each action.
func (p *program) markedYAML() string {
	var out strings.Builder
	placeholders := 0
	for _, part := range p.trees[mainName].Root.Nodes {
		switch n := part.(type) {
		case *parse.TextNode:
			out.Write(n.Text)
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				out.WriteString(placeholder{}.marker(placeholders))
				placeholders++
			}
		}
	}
	return out.String()
}

// Outline outlines all templates in the value.
func (v *Value) Outline() Outline { return v.outline }

// Keys returns how many captured keys the template needs for its .#N.
func (v *Value) Keys() int { return v.outline.keys }

// Reads returns the leading keys of what the template reads of .Target.
func (v *Value) Reads() [][]string { return v.outline.Target }

// Render runs the template, and takes the size of the result from the rule's output budget.
func (v *Value) Render(in *Input) (*doc.Value, error) {
	var err error
	var result *doc.Value
	switch {
	case v.sameForItems && in.resultOf == v && in.resultAt == in.Context.Object:
		result = in.result
	case v.sameForRequests:
		result, err = v.executeOnce(in)
	default:
		result, err = v.execute(in)
	}
	if err != nil {
		return nil, err
	}
	in.result, in.resultOf, in.resultAt = result, v, in.Context.Object
	in.Context.Budget.Write(result.Size())
	return result, in.Context.Budget.Err()
}

func (v *Value) executeOnce(in *Input) (*doc.Value, error) {
	b, params := &in.Context.Budget, in.Context.Ref(eval.Params)
	if kept := v.kept.Load(); kept != nil && kept.params == params {
		b.Spend(kept.steps)
		return kept.value, nil
	}
	before := b.Spent()
	result, err := v.execute(in)
	if err == nil && b.Err() == nil && result.Size() <= maxKeptResult {
		v.kept.Store(&keptResult{params, result, b.Spent() - before})
	}
	return result, err
}

func (v *Value) execute(in *Input) (*doc.Value, error) {
	if v.program == nil {
		return v.root.fill(nil, in)
	}
	x := v.program.acquire()
	defer x.release()
	err := x.run(in)
	root := v.root
	if root == nil && err == nil {
		root, err = x.parseOutput()
	}
	if err != nil {
		return nil, err
	}
	return root.fill(x.placeholders, in)
}

// parseOutput parses the output, which holds the author's text and markers but nothing of the request.
// It costs the same steps whether or not it is remembered, so that the verdict never varies.
func (x *executor) parseOutput() (*node, error) {
	if !x.budget.Spend(yamlSteps(x.out) + budget.Product(len(x.placeholders), 100)) {
		return nil, x.budget.Err()
	}
	if s, ok := x.layouts[string(x.out)]; ok {
		return s, nil
	}
	s, err := parseNode(string(x.out))
	if err == nil && len(x.out) <= maxKept {
		if x.layouts == nil || len(x.layouts) == maxLayouts {
			x.layouts = map[string]*node{}
		}
		x.layouts[string(x.out)] = s
	}
	return s, err
}
