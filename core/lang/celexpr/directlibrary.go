package celexpr

import (
	"cmp"
	"sync"

	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types/ref"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// scalarFunction is cel-go's own implementation of a function that gives a string, an int or a bool.
type scalarFunction struct {
	*functions.Overload
	cost cost
}

var scalarFunctions = sync.OnceValue(func() map[string]*scalarFunction {
	env, _ := environment() // an expression has been compiled
	declared, all := env.Functions(), map[string]*scalarFunction{}
	for _, name := range []string{
		operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals,
		operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo,
		"size", "startsWith", "endsWith", "contains", "lowerAscii", "upperAscii", "trim", "replace", "substring", "join", "int", "string",
		"indexOf", "sets.contains", "sets.intersects",
	} {
		// The last binding chooses among the others by the types of its arguments.
		bindings, _ := declared[name].Bindings()
		all[name] = &scalarFunction{bindings[len(bindings)-1], costOf(name)}
	}
	return all
})

func (s *scalarFunction) call(b *budget.Budget, values ...*doc.Value) *doc.Value {
	if len(values) == 0 || values[0] == declined {
		return declined
	}
	args := make([]ref.Val, len(values))
	for i, v := range values {
		args[i] = valueOf(v)
	}
	var result ref.Val
	switch {
	case s.OperandTrait != 0 && !args[0].Type().HasTrait(s.OperandTrait):
	case s.cost != nil && !b.Spend(s.cost(nil, args, b)):
	case len(args) == 1 && s.Unary != nil:
		result = s.Unary(args[0])
	case len(args) == 2 && s.Binary != nil:
		result = s.Binary(args[0], args[1])
	case s.Function != nil:
		result = s.Function(args...)
	}
	return cmp.Or(scalarOf(result), declined)
}
