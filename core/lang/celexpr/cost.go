package celexpr

import (
	"strings"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"dragnet/core/kube/schema"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
)

// cost bounds the steps of a call, before it is made.
type cost func(c *call, args []ref.Val, b *budget.Budget) int

func text(v ref.Val) string {
	switch v := v.(type) {
	case types.String:
		return string(v)
	case types.Bytes:
		return string(v)
	}
	return ""
}

func length(v ref.Val) int {
	if list, ok := v.(traits.Lister); ok {
		return int(list.Size().(types.Int))
	}
	return len(text(v))
}

// walkCost gives the cost of a walk over all of v. It gives up beyond the budget, since lists that share their
// members can stand for more than fits in memory.
func walkCost(v ref.Val, steps int) int {
	switch v := v.(type) {
	case types.String, types.Bytes:
		return steps + len(text(v))/budget.BytesPerStep
	case mapValue:
		return steps + v.v.Size()/2
	case *types.Optional:
		if v.HasValue() {
			return walkCost(v.GetValue(), steps)
		}
	case traits.Iterable:
		entries, isMap := v.(traits.Mapper)
		for members := v.Iterator(); steps <= budget.Steps && members.HasNext() == types.True; {
			member := members.Next()
			steps = walkCost(member, steps+2*nodeSteps)
			if isMap {
				steps = walkCost(entries.Get(member), steps)
			}
		}
	}
	return steps
}

func perByte(times int) cost {
	return func(_ *call, args []ref.Val, _ *budget.Budget) int {
		steps := 0
		for _, arg := range args {
			steps = walkCost(arg, steps)
		}
		return budget.Product(steps, times)
	}
}

// withExtra adds the work that goes with the product of the arguments.
func withExtra(steps func(args []ref.Val) int) cost {
	return func(c *call, args []ref.Val, b *budget.Budget) int { return perByte(4)(c, args, b) + steps(args) }
}

func searches(function string) bool {
	return function == "matches" || function == "find" || function == "findAll"
}

func costOf(function string) cost {
	switch function {
	case operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Conditional, operators.NotStrictlyFalse,
		operators.Index, operators.OptIndex, operators.OptSelect, operators.Subtract, operators.Multiply, operators.Divide,
		operators.Modulo, operators.Negate, "or", "orValue", "hasValue", "value", "optional.of", "dyn", "type", "cel.@mapInsert":
		return nil
	case operators.Add:
		return func(_ *call, args []ref.Val, _ *budget.Budget) int {
			switch args[0].(type) {
			case traits.MutableLister: // the result of a map or filter, which grows in place
				return 0
			case traits.Lister:
				return 2 * nodeSteps * (length(args[0]) + length(args[1]))
			}
			return (length(args[0]) + length(args[1])) / 4
		}
	case "size", "startsWith", "endsWith", "contains", "first", "last":
		return func(_ *call, args []ref.Val, _ *budget.Budget) int {
			return (len(text(args[0])) + len(text(args[len(args)-1]))) / 4
		}
	case operators.Equals, operators.NotEquals:
		return func(c *call, args []ref.Val, b *budget.Budget) int {
			if args[0].Type() != args[1].Type() {
				return 0
			}
			return perByte(1)(c, args, b)
		}
	case operators.In:
		return func(c *call, args []ref.Val, b *budget.Budget) int {
			if args[1].Type() == types.MapType {
				args = args[:1]
			}
			return perByte(1)(c, args, b)
		}
	case "replace":
		return withExtra(func(a []ref.Val) int {
			return budget.Product(strings.Count(text(a[0]), text(a[1])), length(a[2])) / budget.BytesPerStep
		})
	case "join":
		return withExtra(func(a []ref.Val) int {
			return budget.Product(length(a[0]), len(text(a[len(a)-1]))) / budget.BytesPerStep
		})
	case "indexOf", "lastIndexOf":
		return withExtra(func(a []ref.Val) int { return budget.Product(length(a[0]), 1+len(text(a[1]))) / 16 })
	case "distinct", "sets.contains", "sets.equivalent", "sets.intersects":
		return withExtra(func(a []ref.Val) int { return budget.Product(length(a[0]), walkCost(a[len(a)-1], 0)) })
	case "lists.range":
		return withExtra(func(a []ref.Val) int {
			n, _ := a[0].(types.Int)
			return budget.Product(int(min(n, budget.Steps)), nodeSteps)
		})
	case "format":
		// A precision can be of any length.
		return withExtra(func(a []ref.Val) int { return 10_000 * strings.Count(text(a[0]), "%.") })
	case "quantity", "isQuantity":
		return withExtra(func(a []ref.Val) int {
			if schema.SlowQuantity(text(a[0])) {
				return budget.Steps
			}
			return 20
		})
	}
	if f, isShared := shared()[function]; isShared {
		return costOfShared(f)
	}
	if searches(function) {
		return costOfSearch(function == "findAll")
	}
	return perByte(16)
}

func costOfSearch(all bool) cost {
	return func(c *call, args []ref.Val, b *budget.Budget) int {
		p := c.pattern
		if p == nil {
			// cel-go reports a bad pattern, and compiles a good one once more.
			p, _ = pattern.CompileWithin(text(args[1]), b)
			if p == nil {
				return 0
			}
		}
		if all {
			b.Search(p.CostOfAll(text(args[0])))
		} else {
			b.Search(p.Cost(text(args[0])))
		}
		return 0
	}
}
