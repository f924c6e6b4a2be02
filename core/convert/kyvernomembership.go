package convert

import (
	"strings"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// This file has AnyIn and the other operators that test for membership of a set.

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
		tests := mapped(key.elements, test)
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

// asSet reads a string that holds a JSON list, as one in a ConfigMap or an annotation often does.
func (t translator) asSet(set value) value {
	text := set.constant.Text()
	if found := rangeSyntax.FindStringSubmatch(text); found != nil && found[2] != "" {
		t.at.refuse("the range %s is not converted here", text)
	}
	if parsed, err := doc.Parse([]byte(text)); err == nil && parsed.Kind() == doc.List {
		return constant(parsed)
	}
	isFreeText := set.fromLookup || set.key != "" && !set.plain
	if isFreeText && set.kind == doc.String {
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
	case set.constant != nil && len(set.elements) == 1:
		return isEqual(key, set.elements[0])
	}
	return cel.Compare(key.get, "in", set.get)
}
