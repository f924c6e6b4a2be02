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
	"cel.dev/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"

	"dragnet/core/lang/intern"
)

// The names that an expression can read. Item exists only with forEach, or in an operation with a select.
const (
	Object          = "object"
	OldObject       = "oldObject"
	Request         = "request"
	NamespaceObject = "namespaceObject"
	Params          = "params"
	Item            = "item"
	Refs            = "refs"
	Variables       = "variables"
)

var variables = []string{Object, OldObject, Request, NamespaceObject, Params, Item, Refs, Variables}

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
		library.SemverLib(library.SemverVersion(1)), library.JSONPatch(),
	}
	for _, name := range variables {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return cel.NewEnv(append(append(options, sharedFunctions()...), withStructs)...)
})

// Result is what a field wants of its expression.
type Result string

// The results.
const (
	Bool     Result = "a bool"
	String   Result = "a string"
	List     Result = "a list"
	Map      Result = "a map or an Object"
	AnyValue Result = "a value"
)

func (r Result) accepts(t *cel.Type) bool {
	gives := map[types.Kind]Result{
		types.BoolKind: Bool, types.StringKind: String, types.ListKind: List, types.MapKind: Map, types.StructKind: Map,
	}
	return r == AnyValue || t.Kind() == types.DynKind || gives[t.Kind()] == r
}

// Expression is a compiled expression. It is safe for concurrent use.
type Expression struct {
	source  string
	program cel.Program
	direct  closure
	meter   *meter
	output  *cel.Type
	// scope is nil unless it reads variables.
	scope Scope

	reads               [][]string
	bindsItem           bool
	whenTrue, whenFalse []Condition
}

var compiled intern.Table[Expression]

// Check returns the error of an expression in itself, whatever variables its rule has.
func Check(source string) error {
	_, err := compiled.Get(source, compile)
	return err
}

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
	root := ast.NavigateAST(checked.NativeRep())
	e := &Expression{
		source: source, output: checked.OutputType(), meter: newMeter(root), reads: readsOf(root), bindsItem: bindsItem(root),
		whenTrue: typeConditions(root, true), whenFalse: typeConditions(root, false),
	}
	if e.meter.err != nil {
		return nil, e.meter.err
	}
	e.direct = planner{meter: e.meter}.value(root)
	e.program, err = env.Program(checked, cel.CustomDecoratorV2(e.meter.decorate), cel.EvalOptions(cel.OptOptimize))
	return e, err
}

// String returns the source.
func (e *Expression) String() string { return e.source }

// Parse returns the syntax tree, with its macros expanded. An Expression keeps none.
func (e *Expression) Parse() *ast.AST {
	env, _ := environment()
	parsed, _ := env.Parse(e.source) // it has been compiled
	return parsed.NativeRep()
}

// baseWeight is that of the shortest expression.
const baseWeight = 300

// Weight goes with the memory of the expression, in the units of selector.Unit.
func (e *Expression) Weight() int { return baseWeight + len(e.source) + e.meter.patternSize }
