package celexpr

import (
	"slices"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/funcs"
)

// shared holds the functions that selects have too. Kubernetes has its own quantity.
var shared = sync.OnceValue(func() map[string]funcs.Metered {
	all := funcs.General()
	for name, f := range funcs.All() {
		all[name] = funcs.Metered{Arity: f.Arity, Call: func(args []*doc.Value, b *budget.Budget) *doc.Value {
			b.Spend(f.Steps)
			return f.Call(args)
		}}
	}
	delete(all, "quantity")
	return all
})

// sharedFunctions declares them. What is undefined to a select is null here.
func sharedFunctions() (options []cel.EnvOption) {
	for name, f := range shared() {
		result := cel.DynType
		if f.Gives == doc.Bool {
			result = cel.BoolType
		}
		// The rule has paid for the call by now; see costOfShared.
		binding := cel.FunctionBinding(func(args ...ref.Val) ref.Val { return callShared(f, args, new(budget.Budget)) })
		options = append(options, cel.Function(name, cel.Overload(name, slices.Repeat([]*cel.Type{cel.DynType}, f.Arity), result, binding)))
	}
	return options
}

func callShared(f funcs.Metered, args []ref.Val, b *budget.Budget) ref.Val {
	values := make([]*doc.Value, len(args))
	for i, arg := range args {
		var err error
		values[i], err = documentOf(arg)
		if err != nil {
			return types.WrapErr(err)
		}
	}
	return valueOf(f.Call(values, b))
}

// costOfShared makes the call once on the rule's budget, as cel-go gives a function no way to reach that.
func costOfShared(f funcs.Metered) cost {
	return func(c *call, args []ref.Val, b *budget.Budget) int {
		if before := b.Spent(); b.Spend(perByte(2)(c, args, b)) && !slices.ContainsFunc(args, types.IsError) {
			callShared(f, args, b)
			return b.Spent() - before
		}
		return 0
	}
}
