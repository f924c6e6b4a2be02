package celexpr

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/parser"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/funcs"
	"dragnet/core/lang/pattern"
)

// call compiles an operator or a function to a closure; see direct.go.
func (p planner) call(function string, operands []ast.Expr) closure {
	if function == operators.Add && operands[0].AsIdent() == parser.HiddenAccumulatorName && operands[1].Kind() == ast.ListKind {
		return accumulate(p.value(operands[0]), p.value(operands[1].AsList().Elements()[0]))
	}
	if function == operators.Equals && p.isTypeTest(operands[0], operands[1]) {
		return typeTest(p.value(operands[0].AsCall().Args()[0]), kindOfType[operands[1].AsIdent()])
	}
	args := p.values(operands)
	switch function {
	case "dyn":
		return args[0]
	case operators.NotStrictlyFalse:
		return args[0] // it is given only the result so far of all or exists, which is no error here
	case operators.LogicalNot:
		return not(args[0])
	case operators.LogicalAnd:
		return logical(args[0], args[1], false)
	case operators.LogicalOr:
		return logical(args[0], args[1], true)
	case operators.Conditional:
		return choose(args[0], args[1], args[2])
	case operators.Equals:
		return binary(args, equal)
	case operators.NotEquals:
		return not(binary(args, equal))
	case operators.In:
		return binary(args, isIn)
	case operators.Add:
		return binary(args, add)
	case "size":
		return unary(args, size)
	case "flatten":
		return unary(args, flatten)
	case "matches", "find":
		return search(function, args[0], operands[1])
	}
	if metered, isShared := shared()[function]; isShared {
		return callWithDocuments(metered, args)
	}
	if scalar := scalarFunctions()[function]; scalar != nil {
		return func(f frame) *doc.Value { return scalar.call(&f.Budget, evaluateAll(f, args)...) }
	}
	return decline
}

// accumulate adds an item to the result so far of map or filter. Nothing else can see that list, so it grows in place.
func accumulate(list, item closure) closure {
	return func(f frame) *doc.Value {
		v := item(f)
		if v == declined {
			return declined
		}
		return doc.ListOf(append(list(f).Members(), doc.Member{Value: v}))
	}
}

func not(operand closure) closure {
	return func(f frame) *doc.Value {
		if v := operand(f); v.Kind() == doc.Bool {
			return doc.NewBool(!v.IsTrue())
		}
		return declined
	}
}

func logical(left, right closure, decisive bool) closure {
	return func(f frame) *doc.Value {
		v := left(f)
		if v.Kind() == doc.Bool && v.IsTrue() != decisive {
			v = right(f)
		}
		if v.Kind() != doc.Bool {
			return declined
		}
		return v
	}
}

func choose(condition, then, otherwise closure) closure {
	return func(f frame) *doc.Value {
		switch v := condition(f); {
		case v.Kind() != doc.Bool:
			return declined
		case v.IsTrue():
			return then(f)
		}
		return otherwise(f)
	}
}

func unary(args []closure, apply func(*budget.Budget, *doc.Value) *doc.Value) closure {
	if len(args) != 1 {
		return decline
	}
	return func(f frame) *doc.Value { return apply(&f.Budget, args[0](f)) }
}

func binary(args []closure, apply func(b *budget.Budget, left, right *doc.Value) *doc.Value) closure {
	first, second := args[0], args[1]
	return func(f frame) *doc.Value {
		left := first(f)
		if left == declined {
			return declined
		}
		right := second(f)
		if right == declined {
			return declined
		}
		return apply(&f.Budget, left, right)
	}
}

// payForWalk stops with the budget, since lists that share their items can stand for more than fits in memory.
func payForWalk(b *budget.Budget, v *doc.Value) bool {
	unpaid := func(m doc.Member) bool { return !b.Scan(len(m.Key)) || !payForWalk(b, m.Value) }
	return b.Scan(len(v.Text())) && !slices.ContainsFunc(v.Members(), unpaid)
}

// equal pays for left alone, as a comparison ends with the smaller side.
func equal(b *budget.Budget, left, right *doc.Value) *doc.Value {
	switch {
	case left.Kind() != right.Kind():
		return doc.NewBool(false)
	case !payForWalk(b, left):
		return declined
	}
	return doc.NewBool(doc.Equal(left, right))
}

func isIn(b *budget.Budget, item, container *doc.Value) *doc.Value {
	if container.Kind() == doc.Object && item.Kind() == doc.String && payForWalk(b, item) {
		return doc.NewBool(container.Get(item.Text()) != nil)
	}
	if container.Kind() != doc.List || !b.Spend(container.Len()) {
		return declined
	}
	for _, m := range container.Members() {
		if v := equal(b, m.Value, item); v == declined || v.IsTrue() {
			return v
		}
	}
	return doc.NewBool(false)
}

func add(b *budget.Budget, left, right *doc.Value) *doc.Value {
	switch {
	case left.Kind() != doc.List || right.Kind() != doc.List:
		return scalarFunctions()[operators.Add].call(b, left, right)
	case right.Len() == 0:
		return left
	case !b.Spend(2 * nodeSteps * (left.Len() + right.Len())):
		return declined
	}
	return doc.ListOf(slices.Concat(left.Members(), right.Members()))
}

func size(b *budget.Budget, v *doc.Value) *doc.Value {
	if v.IsContainer() {
		return doc.NewInt(int64(v.Len()))
	}
	return scalarFunctions()["size"].call(b, v)
}

func flatten(b *budget.Budget, list *doc.Value) *doc.Value {
	if list.Kind() != doc.List {
		return declined
	}
	var items []doc.Member
	for _, m := range list.Members() {
		if m.Value.Kind() != doc.List || !b.Spend(2*nodeSteps*(1+m.Value.Len())) {
			return declined
		}
		items = append(items, m.Value.Members()...)
	}
	return doc.ListOf(items)
}

func search(function string, subject closure, source ast.Expr) closure {
	text, isConstant := asString(source)
	p, err := pattern.Compile(text)
	if !isConstant || err != nil {
		return decline
	}
	return func(f frame) *doc.Value {
		switch v := subject(f); {
		case v.Kind() != doc.String:
		case function == "matches":
			return doc.NewBool(p.Matches(v.Text(), &f.Budget))
		case f.Budget.Search(p.Cost(v.Text())):
			return doc.NewString(p.FindString(v.Text()))
		}
		return declined
	}
}

var kindOfType = map[string]doc.Kind{"string": doc.String, "bool": doc.Bool, "list": doc.List, "map": doc.Object}

// isTypeTest recognises the two sides of a test such as type(x) == string.
func (p planner) isTypeTest(left, right ast.Expr) bool {
	function, _ := asCall(left)
	return function == "type" && kindOfType[right.AsIdent()] != doc.Absent && !slices.Contains(p.locals, right.AsIdent())
}

func typeTest(operand closure, kind doc.Kind) closure {
	return func(f frame) *doc.Value {
		if v := operand(f); v != declined {
			return doc.NewBool(v.Kind() == kind)
		}
		return declined
	}
}

// callWithDocuments calls a function that selects have too.
func callWithDocuments(function funcs.Metered, args []closure) closure {
	return func(f frame) *doc.Value {
		values := evaluateAll(f, args)
		// On its way through cel-go a number such as 1.0 becomes 1, which these functions could tell.
		unsuitable := func(v *doc.Value) bool { return !payForWalk(&f.Budget, v) || hasDouble(v) }
		if values == nil || slices.ContainsFunc(values, unsuitable) {
			return declined
		}
		return orNull(function.Call(values, &f.Budget))
	}
}

func hasDouble(v *doc.Value) bool {
	if v.Kind() == doc.Number {
		_, isInt := v.Int()
		return !isInt
	}
	return slices.ContainsFunc(v.Members(), func(m doc.Member) bool { return hasDouble(m.Value) })
}
