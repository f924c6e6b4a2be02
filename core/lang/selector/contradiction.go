package selector

import (
	"dragnet/core/doc"
	"dragnet/core/lang/funcs"
)

// asksForTwoValues reports whether a chain of && asks one path for two different values.
func (c *typeChecker) asksForTwoValues(x *chain) bool {
	allowed := map[string]map[string]bool{}
	for _, condition := range conditionsOf(x, &path{fromItem: true}) {
		if condition.Values == nil {
			continue
		}
		name := condition.Path.String()
		values := map[string]bool{}
		for _, value := range condition.Values {
			if value := Canonical(value); allowed[name] == nil || allowed[name][value] {
				values[value] = true
			}
		}
		if len(values) == 0 {
			c.report(x, false, "join alternatives with ||, or write PATH in [A, B]", "%s cannot have two values at once", name)
			return true
		}
		allowed[name] = values
	}
	return false
}

// bound is one end of a range of numbers.
type bound struct {
	value     *doc.Value
	exclusive bool
}

// asksForEmptyRange reports whether a chain of && asks one path to be below a number and above a greater one.
func (c *typeChecker) asksForEmptyRange(x *chain) bool {
	lower, upper := map[string]bound{}, map[string]bound{}
	for _, operand := range x.operands {
		name, b, isUpper := boundOf(operand)
		if isUpper {
			upper[name] = b
		} else {
			lower[name] = b
		}
		from, to := lower[name], upper[name]
		if order, ok := doc.CompareNumbers(from.value, to.value); ok && (order > 0 || order == 0 && (from.exclusive || to.exclusive)) {
			c.report(x, false, "for what lies outside a range, join the two tests with ||", "no value of %s is within both bounds", name)
			return true
		}
	}
	return false
}

// boundOf reads a test such as $.a < 5, or 5 > $.a. For anything else the bound has no value.
func boundOf(x expr) (name string, b bound, isUpper bool) {
	c, ok := x.(*chain)
	if !ok || len(c.operators) != 1 || c.operators[0].precedence != comparison {
		return "", bound{}, false
	}
	symbol, left, right := c.operators[0].symbol, c.operands[0], c.operands[1]
	isUpper = symbol[0] == '<'
	if !isVariable(left) {
		left, right, isUpper = right, left, !isUpper
	}
	p, ok := left.(*path)
	if !ok || !p.isPlain() || symbol[0] != '<' && symbol[0] != '>' {
		return "", bound{}, false
	}
	return p.canonical(), bound{funcs.Number(constantOf(right)), len(symbol) == 1}, isUpper
}
