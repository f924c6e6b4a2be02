package render

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"text/template"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// maxKept bounds the buffers that an idle machine holds on to.
const maxKept = 64 << 10

// machine is a copy of a template whose functions are bound to one execution at a time, as
// text/template has no other way to pass them its state.
type machine struct {
	program  *program
	template *template.Template
	mutates  bool

	budget   *budget.Budget
	data     data
	printing func(string)
	out      []byte
	// holes is what the actions of a YAML value printed; out has a marker for each.
	holes []hole
	// failure is the cause of an error of Dragnet's own functions, without text/template's wrapping.
	failure error

	runs     int
	patterns map[string]*knownPattern
	shapes   map[string]*shape
}

func (p *program) acquire() *machine {
	if m, ok := p.machines.Get().(*machine); ok {
		return m
	}
	m := &machine{program: p}
	functions := template.FuncMap{fnPrint: m.print, fnSyntax: m.printSyntax, fnIndent: m.layOut, fnLoop: m.loop, fnEnter: m.enter}
	for name := range p.functions {
		if f, ok := library()[name]; ok {
			functions[name] = f.bind(m)
			m.mutates = m.mutates || f.mutates
		}
	}
	m.template = template.New(mainName).Funcs(functions)
	for name, tree := range p.trees {
		template.Must(m.template.AddParseTree(name, tree))
	}
	return m
}

func (m *machine) release() {
	if cap(m.out) > maxKept {
		m.out, m.holes = nil, nil
	}
	clear(m.holes)
	m.printing = nil
	m.budget, m.data, m.out, m.holes, m.failure = nil, data{}, m.out[:0], m.holes[:0], nil
	m.program.machines.Put(m)
}

func (m *machine) run(in *Input) error {
	m.budget, m.printing = &in.Context.Budget, in.Printing
	m.runs++
	if m.fill(in); !m.budget.Spend(m.program.bodies[mainName]) {
		return m.budget.Err()
	}
	err := m.template.Execute(m, &m.data)
	switch {
	case m.budget.Err() != nil:
		return m.budget.Err()
	case m.failure != nil:
		return m.failure
	case err != nil:
		return tidyError{err}
	}
	return nil
}

// Write takes the template's output.
func (m *machine) Write(text []byte) (int, error) {
	if !m.budget.Scan(len(text)) || len(m.out)+len(text) > budget.Output {
		m.budget.Abort(budget.ErrOutput)
		return 0, m.budget.Err()
	}
	m.out = append(m.out, text...)
	return len(text), nil
}

// fail stops the execution. text/template turns a function's panic into its error.
func (m *machine) fail(err error) {
	m.failure = err
	panic(err)
}

func (m *machine) spend(steps int) {
	if !m.budget.Spend(steps) {
		m.fail(m.budget.Err())
	}
}

func (m *machine) enter(steps int) string {
	m.spend(steps)
	return ""
}

// loop pays for all turns at once, so that nothing needs to be checked inside the loop.
func (m *machine) loop(steps int, over any) any {
	turns := 0
	switch v := reflect.ValueOf(over); {
	case v.CanInt():
		turns = int(min(v.Int(), budget.Steps))
	case v.CanUint():
		turns = int(min(v.Uint(), budget.Steps))
	case v.Kind() == reflect.Map:
		// Its keys are sorted first.
		turns, steps = v.Len(), steps+5*nodeSteps
	case v.Kind() == reflect.Slice:
		turns = v.Len()
	}
	m.spend(budget.Product(turns, steps))
	return over
}

// ErrMissing is the cause of a template's failure if it printed a missing value.
var ErrMissing = errors.New("a missing value cannot be printed; give it a default")

// text returns v as an action prints it.
func (m *machine) text(v any) string {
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
	m.spend(weigh(v, slowText))
	return fmt.Sprint(v)
}

func (m *machine) print(what string, v any) string { return m.printSyntax(plainText, what, v) }

func (m *machine) printSyntax(d dialect, what string, v any) string {
	if v == nil {
		m.fail(fmt.Errorf("{{ %s }}: %w", what, ErrMissing))
	}
	h, isLaidOut := v.(hole)
	if !isLaidOut {
		h.text = m.text(v)
	}
	if !m.program.asYAML {
		if m.printing != nil {
			m.printing(h.text)
		}
		return h.text
	}
	m.spend(len(h.text) / budget.BytesPerStep)
	h.dialect, h.text = d, strings.ToValidUTF8(h.text, "\uFFFD")
	if d == yamlText {
		// Where a map or a list may stand in YAML depends on which it is.
		var err error
		if h.value, err = h.parse(m.budget); err != nil {
			m.fail(err)
		}
	}
	m.holes = append(m.holes, h)
	return h.marker(len(m.holes) - 1)
}

// layOut keeps the indentation apart from the text, as it belongs to the YAML around it.
func (m *machine) layOut(function string, args ...any) hole {
	if len(args) == 0 || args[len(args)-1] == nil {
		m.fail(fmt.Errorf("%s: %w", function, ErrMissing))
	}
	h, isLaidOut := args[len(args)-1].(hole)
	if !isLaidOut {
		h.text = m.text(args[len(args)-1])
	}
	if function == "trim" && len(args) == 1 {
		h.lead, h.text = "", strings.TrimSpace(h.text)
		return h
	}
	width, ok := args[0].(int)
	if !ok || width < 0 || len(args) != 2 {
		m.fail(fmt.Errorf("%s takes a width and a text", function))
	}
	m.spend(budget.Product(width, 2+strings.Count(h.text, "\n")) / budget.BytesPerStep)
	pad := strings.Repeat(" ", width)
	if h.lead, h.indented = pad+strings.ReplaceAll(h.lead, "\n", "\n"+pad), true; function == "nindent" {
		h.lead = "\n" + h.lead
	}
	return h
}
