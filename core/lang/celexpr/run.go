package celexpr

import (
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
)

// run is the activation of one evaluation.
type run struct {
	context *eval.Context
	scope   Scope
	budget  *budget.Budget
	// args holds the arguments of the metered calls under way.
	args []ref.Val
}

const runName = "#run"

// RefOf holds the synthetic reference behind each variable that is one.
var RefOf = map[string]string{OldObject: eval.OldObject, Request: eval.Request, NamespaceObject: eval.Namespace, Params: eval.Params}

func (r *run) ResolveName(name string) (any, bool) {
	switch name {
	case runName:
		return r, true
	case Variables:
		return lazyMap{noMembers, r.variable}, true
	case Refs:
		return lazyMap{noMembers, r.ref}, true
	}
	return valueOf(input(r.context, name)), true
}

// input returns what a name other than Variables and Refs stands for, or nil.
func input(s *eval.Context, name string) *doc.Value {
	switch {
	case name == Item:
		return s.Item
	case name != Object:
		return s.Ref(RefOf[name])
	case s.Deleting:
		return nil // as in Kubernetes' own policies, a DELETE has only an oldObject
	}
	return s.Object
}

// reference returns a member of Refs, or nil.
func reference(s *eval.Context, name string) *doc.Value {
	if name == Object {
		return s.Object // as a select sees it, so on DELETE it is the stored one
	}
	return s.Ref(name)
}

func (*run) Parent() interpreter.Activation { return nil }

func (r *run) variable(name string) (ref.Val, bool) {
	value := r.scope.Find(name).value(r.context)
	if failure, failed := value.(*types.Err); failed {
		return types.NewErr("variables.%s: %s", name, failure), true
	}
	return value, true
}

func (r *run) ref(name string) (ref.Val, bool) {
	v := reference(r.context, name)
	return valueOf(v), v != nil
}

// lazyMap works out a member when it is read. Compile lets an expression do nothing else with it.
type lazyMap struct {
	traits.Mapper
	find func(name string) (ref.Val, bool)
}

var noMembers = mapValue{doc.NewObject()}

func (m lazyMap) Find(key ref.Val) (ref.Val, bool) { return m.find(text(key)) }

// evaluate returns the result, which may be an error.
func (e *Expression) evaluate(s *eval.Context) ref.Val {
	if v := e.evaluateDirectly(s); v != declined {
		return valueOf(v)
	}
	return e.interpret(s)
}

// evaluateDirectly runs the closure, and must come before interpret: it pays for the parts outside loops on behalf of both.
func (e *Expression) evaluateDirectly(s *eval.Context) *doc.Value {
	if !s.Budget.Spend(e.meter.steps) {
		return declined
	}
	before := s.Budget
	v := e.direct(frame{s, e.scope})
	if s.Budget.Err() != nil {
		return declined
	}
	if v == declined {
		s.Budget.Refund(before) // cel-go pays for the same work again
	}
	return v
}

func (e *Expression) interpret(s *eval.Context) ref.Val {
	if err := s.Budget.Err(); err != nil {
		return types.WrapErr(err)
	}
	result, _, err := e.program.Eval(&run{s, e.scope, &s.Budget, make([]ref.Val, e.meter.slots)})
	if err != nil {
		return types.WrapErr(err)
	}
	return result
}

func abort(s *eval.Context, err error) {
	s.Budget.Abort(fmt.Errorf("the CEL expression failed: %w", err))
}

// Holds evaluates a test. If that fails, it aborts the budget.
func (e *Expression) Holds(s *eval.Context) bool {
	switch result := e.evaluate(s).(type) {
	case types.Bool:
		return bool(result)
	case *types.Err:
		abort(s, result)
	default:
		abort(s, fmt.Errorf("it gives %s, not a bool", result.Type().TypeName()))
	}
	return false
}

// Text evaluates a message. Only running out of budget, or a lookup that fails, aborts the budget.
func (e *Expression) Text(s *eval.Context) (string, error) {
	switch result := e.evaluate(s).(type) {
	case types.String:
		return string(result), nil
	case *types.Err:
		return "", result
	default:
		return "", fmt.Errorf("it gives %s, not a string", result.Type().TypeName())
	}
}

// Value evaluates the expression to JSON. If that fails, it aborts the budget and returns nil.
func (e *Expression) Value(s *eval.Context) *doc.Value { return document(e.evaluate(s), s) }

func document(result ref.Val, s *eval.Context) *doc.Value {
	if failure, failed := result.(*types.Err); failed {
		abort(s, failure)
	}
	if !s.Budget.Spend(walkCost(result, 0)) {
		return nil
	}
	v, err := documentOf(result)
	if err != nil {
		abort(s, err)
	}
	return v
}
