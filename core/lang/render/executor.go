package render

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"text/template"
	"time"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// maxKept bounds the buffers that an idle executor holds on to.
const maxKept = 64 << 10

// executor is a copy of a template whose functions are bound to one execution at a time, as
// text/template has no other way to pass them its state.
type executor struct {
	program  *program
	template *template.Template
	mutates  bool

	budget   *budget.Budget
	now      time.Time
	data     data
	printing func(string)
	draw     Draw
	out      []byte
	// placeholders is what the actions of a YAML value printed; out has a marker for each.
	placeholders []placeholder
	// failure is the cause of an error of Dragnet's own functions, without text/template's wrapping.
	failure error

	runs     int
	patterns map[string]*knownPattern
	layouts  map[string]*node
}

func (p *program) acquire() *executor {
	if x, ok := p.executors.Get().(*executor); ok {
		return x
	}
	return &executor{program: p}
}

// bound returns the template with the executor's functions.
func (x *executor) bound() *template.Template {
	if x.template != nil {
		return x.template
	}
	functions := template.FuncMap{fnPrint: x.print, fnSyntax: x.printSyntax, fnIndent: x.indent, fnLoop: x.loop, fnEnter: x.enter}
	for name := range x.program.functions {
		if f, ok := funcMap()[name]; ok {
			functions[name] = f.bind(x)
			x.mutates = x.mutates || f.mutates
		}
	}
	x.template = template.New(mainName).Funcs(functions)
	for name, tree := range x.program.trees {
		template.Must(x.template.AddParseTree(name, tree))
	}
	return x.template
}

func (x *executor) release() {
	if cap(x.out) > maxKept {
		x.out, x.placeholders = nil, nil
	}
	clear(x.placeholders)
	x.out, x.placeholders = x.out[:0], x.placeholders[:0]
	x.budget, x.printing, x.draw, x.failure = nil, nil, nil, nil
	x.data = data{}
	x.program.executors.Put(x)
}

func (x *executor) run(in *Input) error {
	x.budget, x.printing, x.draw = &in.Context.Budget, in.Printing, in.Draw
	x.now = in.Context.Now
	x.runs++
	if !x.budget.Spend(x.program.bodies[mainName]) {
		return x.budget.Err()
	}
	var err error
	if in.hasTargetFor(x.program) || !x.runDirectly(in) {
		err = x.interpret(in)
	}
	switch {
	case x.budget.Err() != nil:
		return x.budget.Err()
	case x.failure != nil:
		return x.failure
	case err != nil:
		return templateError{err}
	}
	return nil
}

// interpret runs the template with text/template.
func (x *executor) interpret(in *Input) error {
	bound := x.bound()
	x.setData(in)
	if err := x.budget.Err(); err != nil {
		return err
	}
	return bound.Execute(x, &x.data)
}

// makeRoom pays for so many more bytes of output.
func (x *executor) makeRoom(bytes int) bool {
	if !x.budget.Scan(bytes) || len(x.out)+bytes > budget.Output {
		x.budget.Abort(budget.ErrOutput)
	}
	return x.budget.Err() == nil
}

// Write takes the template's output.
func (x *executor) Write(text []byte) (int, error) {
	if !x.makeRoom(len(text)) {
		return 0, x.budget.Err()
	}
	x.out = append(x.out, text...)
	return len(text), nil
}

// fail stops the execution. text/template turns a function's panic into its error.
func (x *executor) fail(err error) {
	x.failure = err
	panic(err)
}

func (x *executor) spend(steps int) {
	if !x.budget.Spend(steps) {
		x.fail(x.budget.Err())
	}
}

func (x *executor) enter(steps int) string {
	x.spend(steps)
	return ""
}

// loop charges for all iterations at once, so that nothing needs to be checked inside the loop.
func (x *executor) loop(steps int, over any) any {
	iterations := 0
	switch v := reflect.ValueOf(over); {
	case v.CanInt():
		iterations = int(min(v.Int(), budget.Steps))
	case v.CanUint():
		iterations = int(min(v.Uint(), budget.Steps))
	case v.Kind() == reflect.Map:
		// Its keys are sorted first.
		iterations, steps = v.Len(), steps+5*nodeSteps
	case v.Kind() == reflect.Slice:
		iterations = v.Len()
	}
	x.spend(budget.Product(iterations, steps))
	return over
}

// ErrMissing is the cause of a template's failure if it printed a missing value.
var ErrMissing = errors.New("a missing value cannot be printed; give it a default")

// text returns v as an action prints it.
func (x *executor) text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case float64:
		if number := doc.NewFloat(v); number != nil {
			return number.Text()
		}
	}
	x.spend(walkCost(v, slowText))
	return fmt.Sprint(v)
}

func (x *executor) print(what string, v any) string { return x.printSyntax(plainText, what, v) }

func (x *executor) printSyntax(d format, what string, v any) string {
	if v == nil {
		x.fail(fmt.Errorf("{{ %s }}: %w", what, ErrMissing))
	}
	h, isIndented := v.(placeholder)
	if !isIndented {
		h.text = x.text(v)
	}
	if !x.program.asYAML {
		if x.printing != nil {
			x.printing(h.text)
		}
		return h.text
	}
	x.spend(len(h.text) / budget.BytesPerStep)
	h.format, h.text = d, strings.ToValidUTF8(h.text, "\uFFFD")
	if d == yamlText {
		// Where a map or a list may stand in YAML depends on which it is.
		var err error
		h.value, err = h.parse(x.budget)
		if err != nil {
			x.fail(err)
		}
	}
	x.placeholders = append(x.placeholders, h)
	return h.marker(len(x.placeholders) - 1)
}

// indent keeps the indentation apart from the text, as it belongs to the YAML around it.
func (x *executor) indent(function string, args ...any) placeholder {
	if len(args) == 0 || args[len(args)-1] == nil {
		x.fail(fmt.Errorf("%s: %w", function, ErrMissing))
	}
	h, isIndented := args[len(args)-1].(placeholder)
	if !isIndented {
		h.text = x.text(args[len(args)-1])
	}
	if function == "trim" && len(args) == 1 {
		h.indent, h.text = "", strings.TrimSpace(h.text)
		return h
	}
	width, ok := args[0].(int)
	if !ok || width < 0 || len(args) != 2 {
		x.fail(fmt.Errorf("%s takes a width and a text", function))
	}
	x.spend(budget.Product(width, 2+strings.Count(h.text, "\n")) / budget.BytesPerStep)
	pad := strings.Repeat(" ", width)
	h.indent = pad + strings.ReplaceAll(h.indent, "\n", "\n"+pad)
	h.indented = true
	if function == "nindent" {
		h.indent = "\n" + h.indent
	}
	return h
}
