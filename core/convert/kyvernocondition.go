package convert

import (
	"regexp"
	"slices"
	"strings"
	"time"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/lang/funcs"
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

// orderings holds the operators that compare amounts, with the CEL function and the operator for each.
var orderings = map[string][2]string{
	"GreaterThan": {"greaterThan", ">"}, "GreaterThanOrEquals": {"atLeast", ">="},
	"LessThan": {"lessThan", "<"}, "LessThanOrEquals": {"atMost", "<="},
}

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
	case key.kind == doc.Number && wanted.kind == doc.String:
		wanted = asDuration(wanted)
	}
	return compareAmounts(key, ordering[0], ordering[1], wanted)
}

// asDuration spells a constant duration, or a number of seconds, so that it is no quantity: 30m is also 30 thousandths.
func asDuration(v value) value {
	text := v.constant.Text()
	if v.constant.Kind() == doc.Number {
		text = string(v.constant.JSON()) + "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || text == "0" {
		return v
	}
	return constantText(duration.String())
}

// asNumber returns a constant as a number, if it is one or spells one without a unit.
func asNumber(v value) (number value, ok bool) {
	if v.constant == nil || v.kind == doc.Number {
		return v, v.kind == doc.Number
	}
	parsed, err := doc.Parse([]byte(v.constant.Text()))
	return constant(parsed), err == nil && parsed.Kind() == doc.Number
}

func compareAmounts(a value, function, op string, b value) cel.Expr {
	x, okX := asNumber(a)
	y, okY := asNumber(b)
	if okX && okY {
		return cel.And(a.present(), b.present(), cel.Compare(x.get, op, y.get))
	}
	return cel.Call(function, a.or(cel.Null), b.or(cel.Null))
}

// isAmount reports whether text is a number, a quantity or a duration.
func isAmount(text string) bool {
	_, err := time.ParseDuration(text)
	return err == nil || funcs.Number(doc.NewString(text)) != nil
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
		return compareAmounts(key, "sameAmount", "==", wanted)
	case wanted.constant != nil && !hasWildcard(text):
		return isEqual(key, wanted)
	}
	isText := func(v value) cel.Expr {
		if v.kind == doc.String {
			return v.present()
		}
		return hasType(v.or(cel.Null), "string")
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
		test = cel.Or(test, cel.Call("sameAmount", key.get, wanted.or(cel.Null)))
	}
	return test
}

const amountSyntax = `([-+]?\d+(?:\.\d+)?[A-Za-z]*)`

var rangeSyntax = regexp.MustCompile(`^` + amountSyntax + `(!?)-` + amountSyntax + `$`)

// inRange tests an amount against a match of rangeSyntax.
func inRange(v value, found []string) cel.Expr {
	low, high := constantText(found[1]), constantText(found[3])
	if found[2] == "" {
		return cel.And(compareAmounts(v, "atLeast", ">=", low), compareAmounts(v, "atMost", "<=", high))
	}
	return cel.Or(compareAmounts(v, "lessThan", "<", low), compareAmounts(v, "greaterThan", ">", high))
}

// membership translates AnyIn and its kin.
func (t translator) membership(key value, operator string, set value) cel.Expr {
	if operator == "In" || operator == "NotIn" {
		if !key.isScalar() {
			t.at.refuse("%s is converted only for a key that is known to be one value; write Any%[1]s or All%[1]s", operator)
		}
		operator = "Any" + operator
	}
	set = t.asSet(set)
	if key.kind == doc.Object || set.kind != doc.List && set.kind != doc.String && set.kind != doc.Absent {
		return cel.False
	}
	negated, every := strings.HasSuffix(operator, "NotIn"), strings.HasPrefix(operator, "All")
	// Where the answer for an empty list is false too, null needs no test of its own.
	guard := cel.True
	if set.kind == doc.List && set.keysOf.IsZero() && operator == "AnyIn" && set.constant == nil {
		set = set.at(set.list())
	} else {
		guard, set = set.present(), set.assumed()
	}
	test := func(k value) cel.Expr {
		if negated {
			return cel.Not(isMember(k, set, key.isScalar()))
		}
		return isMember(k, set, key.isScalar())
	}
	if key.isScalar() {
		return cel.And(guard, key.present(), test(key.assumed()))
	}
	if operator == "AnyIn" && key.plain != set.plain && set.kind == doc.List { // matchesGlob takes two lists
		if key.plain {
			return cel.And(guard, cel.Call("matchesGlob", key.list(), set.get))
		}
		return cel.And(guard, cel.Call("matchesGlob", set.get, key.list()))
	}
	if key.constant != nil {
		var tests []cel.Expr
		for _, element := range key.elements {
			tests = append(tests, test(element))
		}
		if every {
			return cel.And(guard, cel.And(tests...))
		}
		return cel.And(guard, cel.Or(tests...))
	}
	list := key.list()
	if key.kind != doc.List {
		list = cel.List(list).Method("flatten")
	}
	_, name := t.bind(key)
	item := key.itemAt(cel.Name(name))
	item.plain = item.plain || key.plain
	if every {
		return cel.And(guard, key.present(), list.All(name, test(item)))
	}
	return cel.And(guard, list.Exists(name, test(item)))
}

// asSet reads a string that holds a JSON list, as one in a ConfigMap often does.
func (t translator) asSet(set value) value {
	text := set.constant.Text()
	if found := rangeSyntax.FindStringSubmatch(text); found != nil && found[2] != "" {
		t.at.refuse("the range %s is not converted here", text)
	}
	if parsed, err := doc.Parse([]byte(text)); err == nil && parsed.Kind() == doc.List {
		return constant(parsed)
	}
	if set.fromLookup && set.kind == doc.String {
		return value{get: cel.If(set.get.Method("startsWith", cel.Text("[")), cel.Call("fromJson", set.get), set.get), guard: set.present()}
	}
	return set
}

// isMember tests one key. Both it and the items of a list count as globs.
func isMember(key, set value, keyWasScalar bool) cel.Expr {
	if found := rangeSyntax.FindStringSubmatch(set.constant.Text()); found != nil {
		return inRange(key, found)
	}
	item := set
	if set.kind != doc.String {
		item = set.itemAt(cel.Name("x"))
	}
	keyIsGlob := !key.plain && (set.kind != doc.String || !keyWasScalar)
	switch {
	case keyIsGlob && set.plain:
		return cel.Call("matchesGlob", set.get, key.get)
	case keyIsGlob:
		return cel.Or(cel.Call("matchesGlob", key.get, set.get), cel.Call("matchesGlob", set.get, key.get))
	case !set.plain || key.kind != item.kind || !key.isScalar():
		return cel.Call("matchesGlob", key.get, set.get)
	case set.kind == doc.String:
		return cel.Compare(key.get, "==", set.get)
	case !set.keysOf.IsZero():
		return cel.Compare(key.get, "in", set.keysOf)
	}
	return cel.Compare(key.get, "in", set.get)
}
