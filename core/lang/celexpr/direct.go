package celexpr

import (
	"cmp"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// The common shapes of CEL are compiled to closures that read the document directly, and allocate next to nothing. A closure
// declines whatever is unusual, and every error. cel-go then evaluates the whole expression, so it alone defines the
// language and words the errors. A property test holds the two to one answer.

// closure evaluates a part of an expression. An optional part gives nil for no value.
type closure func(frame) *doc.Value

// frame is what a closure reads.
type frame struct {
	*eval.Context
	scope Scope
}

// declined is the result of a closure that leaves the expression to cel-go. It is of no kind.
var declined = new(doc.Value)

func decline(frame) *doc.Value { return declined }

func constant(v *doc.Value) closure {
	return func(frame) *doc.Value { return v }
}

// planner compiles closures.
type planner struct {
	meter *meter
	// locals names the top of Context.Locals.
	locals []string
}

// plan compiles e, and says whether its value is an optional.
func (p planner) plan(e ast.Expr) (evaluate closure, optional bool) {
	if v := constantOf(e); v != nil {
		return constant(v), false
	}
	switch function, args := asCall(e); {
	case e.Kind() == ast.IdentKind:
		return p.name(e.AsIdent()), false
	case e.Kind() == ast.ListKind:
		return p.list(e.AsList()), false
	case e.Kind() == ast.ComprehensionKind:
		return p.loop(e.AsComprehension()), false
	case e.Kind() == ast.SelectKind, function == operators.Index, function == operators.OptIndex, function == operators.OptSelect:
		return p.member(e)
	case function == "or", function == "orValue", function == "hasValue":
		return p.onOptional(function, args)
	case e.Kind() == ast.CallKind:
		return p.call(function, args), false
	}
	return decline, false
}

// value is plan for a place that takes no optional.
func (p planner) value(e ast.Expr) closure {
	evaluate, optional := p.plan(e)
	if optional {
		return decline
	}
	return evaluate
}

func (p planner) values(all []ast.Expr) (closures []closure) {
	for _, e := range all {
		closures = append(closures, p.value(e))
	}
	return closures
}

// constantOf returns a literal that JSON can hold without changing its type, or nil.
func constantOf(e ast.Expr) *doc.Value {
	switch {
	case e.Kind() == ast.LiteralKind:
		return scalarOf(e.AsLiteral())
	case e.Kind() == ast.MapKind && e.AsMap().Size() == 0:
		return doc.NewObject()
	case e.Kind() != ast.ListKind:
		return nil
	}
	var items []*doc.Value
	for _, element := range e.AsList().Elements() {
		item := constantOf(element)
		if item == nil || len(e.AsList().OptionalIndices()) > 0 {
			return nil
		}
		items = append(items, item)
	}
	return doc.NewList(items...)
}

func scalarOf(v ref.Val) (scalar *doc.Value) {
	switch v.(type) {
	case types.Null, types.Bool, types.String, types.Int:
		scalar, _ = documentOf(v)
	}
	return scalar
}

func orNull(v *doc.Value) *doc.Value { return cmp.Or(v, doc.NewNull()) }

func (p planner) name(name string) closure {
	for i, local := range slices.Backward(p.locals) {
		if fromTop := len(p.locals) - i; local == name {
			return func(f frame) *doc.Value { return f.Locals[len(f.Locals)-fromTop] }
		}
	}
	if name == Refs || name == Variables || !slices.Contains(variables, name) {
		return decline
	}
	return func(f frame) *doc.Value { return orNull(input(f.Context, name)) }
}

func (p planner) list(e ast.ListExpr) closure {
	if len(e.OptionalIndices()) > 0 {
		return decline
	}
	elements := p.values(e.Elements())
	return func(f frame) *doc.Value {
		if items := evaluateAll(f, elements); items != nil {
			return doc.NewList(items...)
		}
		return declined
	}
}

// evaluateAll returns nil if any of the closures declines.
func evaluateAll(f frame, closures []closure) []*doc.Value {
	values := make([]*doc.Value, len(closures))
	for i, evaluate := range closures {
		values[i] = evaluate(f)
		if values[i] == declined {
			return nil
		}
	}
	return values
}

// loop compiles what all, exists, map, filter and the other macros expand to.
func (p planner) loop(e ast.ComprehensionExpr) closure {
	over, start := p.value(e.IterRange()), p.value(e.AccuInit())
	result := p.with(e.AccuVar(), "", "").value(e.Result())
	body := p.with(e.AccuVar(), e.IterVar(), e.IterVar2())
	condition, step := body.value(e.LoopCondition()), body.value(e.LoopStep())
	steps, hasIndex := p.meter.charge(e.LoopStep()).steps, e.HasIterVar2()
	return func(f frame) *doc.Value {
		container, accumulated := over(f), start(f)
		if !container.IsContainer() || accumulated == declined {
			return declined
		}
		top := len(f.Locals)
		defer func() { f.Locals = f.Locals[:top] }()
		for i, m := range container.Members() {
			first := m.Value
			if container.Kind() == doc.Object {
				first = doc.NewString(m.Key)
			} else if hasIndex {
				first = doc.NewInt(int64(i))
			}
			f.Locals = append(f.Locals[:top], accumulated, first, m.Value)
			if !condition(f).IsTrue() {
				break
			}
			accumulated = step(f)
			if accumulated == declined || !f.Budget.Spend(steps) {
				return declined
			}
		}
		f.Locals = append(f.Locals[:top], accumulated, nil, nil)
		return result(f)
	}
}

func (p planner) with(locals ...string) planner {
	return planner{p.meter, slices.Concat(p.locals, locals)}
}
