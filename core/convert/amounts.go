package convert

import (
	"regexp"
	"time"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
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
	return cel.Call(amountFunctions[op], a.or(cel.Null), b.or(cel.Null))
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
