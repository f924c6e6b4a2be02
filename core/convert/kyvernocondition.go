package convert

import (
	"slices"
	"strings"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// conditions translates preconditions, or those of a deny: a list that must all hold, or any and all. It also returns what their
// messages add to that of the rule.
func (t translator) conditions(n node) (test cel.Expr, messages []value) {
	all, anyOf := n, node{}
	if n.value.Kind() != doc.List {
		all, anyOf = n.only("any all").get("all"), n.get("any")
	}
	if anyOf.isSet() && anyOf.isEmpty() {
		anyOf.refuse("an empty list is not converted, as it could mean always or never: remove it")
	}
	var each, some []cel.Expr
	for i, condition := range slices.Concat(anyOf.items(), all.items()) {
		holds := t.condition(condition.only("key operator value message"))
		if message := condition.get("message"); !message.isEmpty() {
			text := joinedText(append([]value{constantText("; ")}, t.in(message).parts(message.text())...))
			if i < anyOf.value.Len() && anyOf.value.Len() > 1 {
				text = typed(cel.If(cel.And(holds, cel.Not(cel.Or(some...))), text.get, cel.Text("")), doc.String)
			}
			messages = append(messages, text)
		}
		if i < anyOf.value.Len() {
			some = append(some, holds)
		} else {
			each = append(each, holds)
		}
	}
	if some != nil {
		each = slices.Insert(each, 0, cel.Or(some...))
	}
	return cel.And(each...), messages
}

// orderings holds the sign of each operator that orders amounts.
var orderings = map[string]string{"GreaterThan": ">", "GreaterThanOrEquals": ">=", "LessThan": "<", "LessThanOrEquals": "<="}

var operators = strings.Fields(`Equals Equal NotEquals NotEqual AnyIn AllIn AnyNotIn AllNotIn In NotIn
	GreaterThan GreaterThanOrEquals LessThan LessThanOrEquals
	DurationGreaterThan DurationGreaterThanOrEquals DurationLessThan DurationLessThanOrEquals`)

func (t translator) condition(n node) cel.Expr {
	t = t.in(n)
	operator := n.get("operator").required().choice(operators...)
	key, wanted := t.substitute(n.get("key")), t.substitute(n.get("value"))
	if key.fallback != nil && wanted.constant != nil {
		// It mostly makes no difference whether an empty value is replaced.
		answer := func(v *doc.Value) cel.Expr { return folded(t.operate(constant(v), operator, wanted)) }
		alike := answer(key.fallback).Is(cel.True) || answer(key.fallback).Is(cel.False)
		for kind, empty := range emptyValues {
			alike = alike && (key.simpler.kind != doc.Absent && key.simpler.kind != kind || answer(empty).Is(answer(key.fallback)))
		}
		if alike {
			key = *key.simpler
		}
	}
	return folded(t.operate(key, operator, wanted))
}

// operate is false for a key that is null, whatever the operator.
func (t translator) operate(key value, operator string, wanted value) cel.Expr {
	switch {
	case key.present().Is(cel.False):
		return cel.False
	case strings.HasPrefix(operator, "Equal"):
		return cel.And(key.present(), equals(key.assumed(), wanted))
	case strings.HasPrefix(operator, "NotEqual"):
		return cel.And(key.present(), cel.Not(equals(key.assumed(), wanted)))
	case strings.HasSuffix(operator, "In"):
		return t.membership(key, operator, wanted)
	}
	ordering := orderings[strings.TrimPrefix(operator, "Duration")]
	switch {
	case strings.HasPrefix(operator, "Duration"):
		if key.constant == nil && wanted.constant == nil {
			t.at.refuse("%s is converted only if its key or its value is a constant", operator)
		}
		key, wanted = asDuration(key), asDuration(wanted)
	case key.kind == doc.Number:
		wanted = t.besideANumber(wanted)
	case wanted.kind == doc.Number:
		key = t.besideANumber(key)
	}
	return compareAmounts(key, ordering, wanted)
}

// equals compares amounts by their size, and takes a wanted string for a glob.
func equals(key, wanted value) cel.Expr {
	mayBe := func(v value, kinds ...doc.Kind) bool { return v.kind == doc.Absent || slices.Contains(kinds, v.kind) }
	mayBeAmount := func(v value) bool {
		return mayBe(v, doc.String, doc.Number) && (v.constant.Kind() != doc.String || isAmount(v.constant.Text()))
	}
	text := wanted.constant.Text()
	switch {
	case !mayBe(key, doc.String, doc.Number) || !mayBe(wanted, doc.String, doc.Number):
		return isEqual(key, wanted)
	case wanted.kind == doc.Number && (key.kind != doc.String || wanted.constant == nil):
		return isEqual(key, wanted)
	case wanted.kind == doc.Number:
		// To Kyverno, a number equals a string only as the seconds of a duration.
		return cel.And(key.get.Method("matches", cel.Text(`\d(ns|us|ms|s|m|h)$`)), cel.Call("sameAmount", key.get, wanted.get))
	case key.kind == doc.Number || wanted.constant != nil && isAmount(text) && mayBeAmount(key):
		return compareAmounts(key, "==", wanted)
	case wanted.constant != nil && !hasWildcard(text):
		return isEqual(key, wanted)
	}
	isText := func(v value) cel.Expr {
		if v.kind == doc.String {
			return v.present()
		}
		return hasType(v.orNull(), "string")
	}
	if wanted.constant != nil {
		return cel.And(isText(key), matchesGlobs(key.get, text))
	}
	test := isEqual(key, wanted)
	if !wanted.plain {
		test = cel.And(isText(key), isText(wanted), cel.Call("matchesGlob", key.get, wanted.get))
		if key.kind != doc.String && wanted.kind != doc.String {
			test = cel.Or(isEqual(key, wanted), test)
		}
	}
	if mayBeAmount(key) && !key.plain && !wanted.plain || key.constant != nil && mayBeAmount(key) {
		test = cel.Or(test, cel.Call("sameAmount", key.get, wanted.orNull()))
	}
	return test
}
