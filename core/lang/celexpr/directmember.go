package celexpr

import (
	"cmp"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"dragnet/core/doc"
)

// member compiles a.b, a[b], their optional forms, and has(a.b).
func (p planner) member(e ast.Expr) (evaluate closure, optional bool) {
	find, optional := p.find(e)
	function, _ := asCall(e)
	switch {
	case e.Kind() == ast.SelectKind && e.AsSelect().IsTestOnly():
		return isPresent(find), false
	case optional || function == operators.OptSelect || function == operators.OptIndex:
		return find, true
	}
	return func(f frame) *doc.Value { return cmp.Or(find(f), declined) }, false
}

// find compiles the search for a member, which gives nil if there is none. It says whether the container is an optional.
func (p planner) find(e ast.Expr) (evaluate closure, optional bool) {
	operand, key, isField := asField(e)
	if !isField {
		_, args := asCall(e)
		return p.index(args[0], p.value(args[1]))
	}
	switch name := operand.AsIdent(); {
	case slices.Contains(p.locals, name):
	case name == Refs:
		return func(f frame) *doc.Value { return reference(f.Context, key) }, false
	case name == Variables:
		return func(f frame) *doc.Value { return f.scope.Find(key).result(f.Context).Document }, false
	}
	container, optional := p.plan(operand)
	return func(f frame) *doc.Value {
		v := container(f)
		if v.Kind() == doc.Object {
			return v.Get(key)
		}
		return declineUnlessNone(v)
	}, optional
}

func (p planner) index(operand ast.Expr, key closure) (evaluate closure, optional bool) {
	container, optional := p.plan(operand)
	return func(f frame) *doc.Value {
		v := container(f)
		if !v.IsContainer() {
			return declineUnlessNone(v)
		}
		k := key(f)
		if v.Kind() == doc.Object && k.Kind() == doc.String && f.Budget.Scan(len(k.Text())) {
			return v.Get(k.Text())
		}
		if i, isInt := k.Int(); isInt && v.Kind() == doc.List && k.Kind() == doc.Number {
			return cmp.Or(v.At(int(i)), declined)
		}
		return declined
	}, optional
}

func declineUnlessNone(v *doc.Value) *doc.Value {
	if v == nil {
		return nil
	}
	return declined
}

func isPresent(optional closure) closure {
	return func(f frame) *doc.Value {
		v := optional(f)
		if v == declined {
			return declined
		}
		return doc.NewBool(v != nil)
	}
}

// onOptional compiles or, orValue and hasValue.
func (p planner) onOptional(function string, args []ast.Expr) (evaluate closure, optional bool) {
	first, firstIsOptional := p.plan(args[0])
	if !firstIsOptional && function != "orValue" {
		return decline, false
	}
	if function == "hasValue" {
		return isPresent(first), false
	}
	second, optional := p.plan(args[1])
	if optional != (function == "or") {
		return decline, false
	}
	return func(f frame) *doc.Value {
		if v := first(f); v != nil {
			return v
		}
		return second(f)
	}, optional
}
