package convert

import (
	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// This file has JMESPath's boolean operators and comparisons.

// either is a || b.
func either(a, b value) value {
	switch truth := a.truthy(); {
	case truth.Is(cel.True):
		a.mustExist = false
		return a
	case truth.Is(cel.False):
		return b
	case a.kind == doc.Bool && b.kind == doc.Bool && b.present().Is(cel.True):
		return typed(cel.Or(truth, b.get), doc.Bool)
	case a.kind == doc.Number && b.kind == doc.Number && b.present().Is(cel.True):
		return a.at(a.or(b.get))
	}
	// withEmpty is a, or else an empty value. That leaves nothing of a to be replaced.
	withEmpty := func(empty *doc.Value) value {
		v := a.at(a.orIfNull(cel.Literal(empty)))
		if empty.Kind() == doc.List {
			v.get, v.each, v.indexed = a.list(), a.eachItem(), a.indexed || a.selects != ""
		}
		return v
	}
	isEmpty := b.constant.IsSet() && doc.Equal(b.constant, emptyValues[b.kind])
	if isEmpty && (a.kind == b.kind || a.kind == doc.Absent && b.constant.IsContainer()) {
		return withEmpty(b.constant)
	}
	first := a.orNull()
	if a.guarded().Is(cel.True) && !a.optional.IsZero() {
		first = a.optional
	}
	v := value{get: cel.Call("firstNonEmpty", first, b.orNull()), nullable: !b.present().Is(cel.True), plain: a.plain && b.plain}
	v.truth, v.scalar, v.fromLookup = cel.Or(a.truthy(), b.truthy()), a.isScalar() && b.isScalar(), a.fromLookup
	if a.kind == b.kind || a.scalar && b.isScalar() && a.kind == doc.Absent {
		v.kind, v.types = a.kind, a.types
	}
	if b.constant.IsSet() && !a.isUntypedField() {
		v.fallback, v.simpler = b.constant, new(withEmpty(b.constant))
		if empty := emptyValues[a.kind]; empty != nil {
			*v.simpler = withEmpty(empty)
		} else if a.kind != b.kind {
			v.simpler.kind, v.simpler.types = doc.Absent, v.types
			v.simpler.get = value{get: cel.Call("dyn", a.get), guard: a.present()}.or(b.get)
			if !first.Is(a.orNull()) {
				v.simpler.get = a.or(b.get)
			}
		}
	}
	return v
}

// both is a && b.
func both(a, b value) value {
	truth := cel.And(a.truthy(), b.truthy())
	if a.kind == doc.Bool && b.kind == doc.Bool && a.present().Is(cel.True) && b.present().Is(cel.True) {
		return typed(truth, doc.Bool)
	}
	return value{get: cel.If(a.truthy(), cel.Call("dyn", b.orNull()), a.orNull()), nullable: true, truth: truth}
}

var comparators = map[parsing.TokType]string{
	parsing.TOKEQ: "==", parsing.TOKNE: "!=", parsing.TOKLT: "<", parsing.TOKLTE: "<=", parsing.TOKGT: ">", parsing.TOKGTE: ">=",
}

func (t translator) compare(a value, n parsing.ASTNode, b value) value {
	token, _ := n.Value.(parsing.TokType)
	op := comparators[token]
	if op == "==" || op == "!=" {
		test := isEqual(a, b)
		if op == "!=" {
			test = cel.Not(test)
		}
		return typed(test, doc.Bool)
	}
	if a.kind != doc.Number || b.kind != doc.Number {
		t.at.refuse("%s within JMESPath is converted only for values that are known to be numbers", op)
	}
	v := typed(cel.Compare(a.get, op, b.get), doc.Bool)
	v.guard = cel.And(a.present(), b.present())
	return v
}

// isEqual compares two values as JSON. A missing one is null.
func isEqual(a, b value) cel.Expr {
	if a.constant != nil {
		a, b = b, a
	}
	switch {
	case a.constant != nil:
		return cel.Bool(doc.Equal(a.constant, b.constant))
	case b.constant != nil && !b.constant.IsSet():
		return cel.Not(a.present())
	case a.kind != b.kind && a.kind != doc.Absent && b.kind != doc.Absent:
		return cel.And(cel.Not(a.present()), cel.Not(b.present()))
	case b.constant != nil && a.kind == doc.Bool && a.present().Is(cel.True) && b.constant.IsTrue():
		return a.get
	case b.constant != nil && a.kind == doc.Bool && a.present().Is(cel.True):
		return cel.Not(a.get)
	case b.nonEmpty && b.constant != nil && a.guarded().Is(cel.True):
		return cel.Compare(a.or(cel.Text("")), "==", b.get)
	}
	return cel.Compare(a.orNull(), "==", b.orNull())
}
