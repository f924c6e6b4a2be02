package convert

import (
	"regexp"
	"slices"
	"time"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/funcs"
)

// This file has comparisons of numbers, quantities and durations.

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

// besideANumber returns a value as Kyverno reads it when it is compared with a number: 90m is then minutes, and no quantity.
func (t translator) besideANumber(v value) value {
	isQuantity := func(field *schema.Type) bool { return field.Form() == schema.Quantity }
	switch {
	case v.kind == doc.Number:
		return v
	case v.constant != nil:
		return asDuration(v)
	case slices.ContainsFunc(v.types, isQuantity):
		t.at.refuse("Kyverno compares a quantity with a number as a duration, so 500m is more than 1: put the number in quotes")
	case len(v.types) == 1 && v.types[0].Form() == schema.IntOrString:
		return v
	}
	return value{get: cel.Call("regexReplace", v.orNull(), cel.Text("m$"), cel.Text("m0s")), nullable: true}
}

// asNumber returns a constant as a number, if it is one or spells one without a unit.
func asNumber(v value) (number value, ok bool) {
	if v.constant == nil || v.kind == doc.Number {
		return v, v.kind == doc.Number
	}
	parsed, err := doc.Parse([]byte(v.constant.Text()))
	return constant(parsed), err == nil && parsed.Kind() == doc.Number
}

// amountFunctions holds the CEL function that compares amounts as each sign does numbers.
var amountFunctions = map[string]string{"==": "sameAmount", ">=": "atLeast", "<=": "atMost", ">": "greaterThan", "<": "lessThan"}

func compareAmounts(a value, op string, b value) cel.Expr {
	x, okX := asNumber(a)
	y, okY := asNumber(b)
	if okX && okY {
		return cel.And(a.present(), b.present(), cel.Compare(x.get, op, y.get))
	}
	return cel.Call(amountFunctions[op], a.orNull(), b.orNull())
}

// isAmount reports whether text is a number, a quantity or a duration.
func isAmount(text string) bool {
	_, err := time.ParseDuration(text)
	return err == nil || funcs.Number(doc.NewString(text)) != nil
}

const amountSyntax = `([-+]?\d+(?:\.\d+)?[A-Za-z]*)`

var rangeSyntax = regexp.MustCompile(`^` + amountSyntax + `(!?)-` + amountSyntax + `$`)

// inRange tests an amount against a match of rangeSyntax.
func inRange(v value, found []string) cel.Expr {
	low, high := constantText(found[1]), constantText(found[3])
	if found[2] == "" {
		return cel.And(compareAmounts(v, ">=", low), compareAmounts(v, "<=", high))
	}
	return cel.Or(compareAmounts(v, "<", low), compareAmounts(v, ">", high))
}
