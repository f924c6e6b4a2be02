// Package celexpr runs CEL expressions, with the functions that Kubernetes gives its own policies.
package celexpr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/library"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/intern"
)

// The variables of an expression. Item exists only in a rule with forEach.
const (
	Object          = "object"
	OldObject       = "oldObject"
	Request         = "request"
	NamespaceObject = "namespaceObject"
	Params          = "params"
	Item            = "item"
)

var variables = []string{Object, OldObject, Request, NamespaceObject, Params, Item}

// maxSource keeps the type checker, whose time is more than linear, to a fraction of a second.
const maxSource = 10_000

// environment is that of Kubernetes 1.34 without the authorizer. Kubernetes' own also counts cost,
// but only after each call, which is too late for one that exhausts the memory.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.DefaultUTCTimeZone(true), cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(),
		cel.ParserExpressionSizeLimit(maxSource),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		ext.Strings(ext.StringsVersion(2)), ext.Sets(), ext.TwoVarComprehensions(), ext.Lists(ext.ListsVersion(3)),
		library.URLs(), library.Regex(), library.Lists(), library.Quantity(), library.IP(), library.CIDR(), library.Format(),
		library.SemverLib(library.SemverVersion(1)),
	}
	for _, name := range variables {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return cel.NewEnv(options...)
})

// Expression is a compiled expression that gives a boolean. It is safe for concurrent use.
type Expression struct {
	source  string
	program cel.Program
	meter   *meter

	reads               [][]string
	bindsItem           bool
	whenTrue, whenFalse []Condition
}

var compiled intern.Table[Expression]

// Compile parses and checks an expression.
func Compile(source string) (*Expression, error) { return compiled.Get(source, compile) }

func compile(source string) (*Expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		var problems []string
		for _, e := range issues.Errors() {
			message := strings.TrimSuffix(e.Message, " (in container '')")
			problems = append(problems, fmt.Sprintf("line %d, column %d: %s", e.Location.Line(), e.Location.Column()+1, message))
		}
		return nil, errors.New(strings.Join(problems[:min(len(problems), 3)], "; "))
	}
	if result := checked.OutputType(); result != cel.BoolType && result != cel.DynType {
		return nil, fmt.Errorf("the expression must give a bool, not %s", result)
	}
	root := ast.NavigateAST(checked.NativeRep())
	e := &Expression{
		source: source, meter: newMeter(root), reads: readsOf(root), bindsItem: bindsItem(root),
		whenTrue: typeConditions(root, true), whenFalse: typeConditions(root, false),
	}
	if e.meter.err != nil {
		return nil, e.meter.err
	}
	e.program, err = env.Program(checked, cel.CustomDecoratorV2(e.meter.decorate), cel.EvalOptions(cel.OptOptimize))
	return e, err
}

// String returns the source.
func (e *Expression) String() string { return e.source }

// Weight goes with the memory of the expression, in the units of selector.Unit.
func (e *Expression) Weight() int { return 300 + len(e.source) + e.meter.patternSize }

// Variables gives the value of a variable, or nil for null.
type Variables func(name string) *doc.Value

// run is the activation of one evaluation.
type run struct {
	variables Variables
	budget    *budget.Budget
	// args holds the arguments of the metered calls under way.
	args []ref.Val
}

const runName = "#run"

func (r *run) ResolveName(name string) (any, bool) {
	if name == runName {
		return r, true
	}
	return valueOf(r.variables(name)), true
}

func (*run) Parent() interpreter.Activation { return nil }

// Holds evaluates the expression. If that fails, it aborts b.
func (e *Expression) Holds(variables Variables, b *budget.Budget) bool {
	if !b.Spend(e.meter.steps) {
		return false
	}
	result, _, err := e.program.Eval(&run{variables, b, make([]ref.Val, e.meter.slots)})
	if _, isBool := result.(types.Bool); err == nil && !isBool {
		err = fmt.Errorf("it gives %s, not a bool", result.Type().TypeName())
	}
	if err != nil {
		b.Abort(fmt.Errorf("the CEL expression failed: %w", err))
	}
	return result == types.True
}
