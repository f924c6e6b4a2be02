package selector

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/funcs"
	"dragnet/core/lang/pattern"
)

type precedence uint8

// The precedences are gval's, from the loosest to the tightest.
const (
	noOperator precedence = iota
	coalescing
	logicalOr
	logicalAnd
	comparison
	bitmask
	shift
	sum
	product
	power
)

type operator struct {
	symbol     string
	precedence precedence
	// apply is nil for || and &&, and is not called for ?? if the left side holds.
	apply func(env *Env, a, b *doc.Value) (*doc.Value, error)
	// pattern is the right side of =~ or !~, if that is a literal.
	pattern *pattern.Pattern
}

// operators are gval's, redefined for undefined values, exact integers and the budget.
var operators = bySymbol(
	&operator{symbol: "??", precedence: coalescing, apply: func(_ *Env, _, b *doc.Value) (*doc.Value, error) { return b, nil }},
	&operator{symbol: "||", precedence: logicalOr},
	&operator{symbol: "&&", precedence: logicalAnd},
	&operator{symbol: "in", precedence: comparison, apply: membership},
	equality("==", true),
	equality("!=", false),
	ordering("<", func(order int) bool { return order < 0 }),
	ordering("<=", func(order int) bool { return order <= 0 }),
	ordering(">", func(order int) bool { return order > 0 }),
	ordering(">=", func(order int) bool { return order >= 0 }),
	matching("=~", nil),
	matching("!~", nil),
	bitwise("^", bitmask, func(a, b int64) int64 { return a ^ b }),
	bitwise("&", bitmask, func(a, b int64) int64 { return a & b }),
	bitwise("|", bitmask, func(a, b int64) int64 { return a | b }),
	bitwise("<<", shift, func(a, b int64) int64 { return a << uint64(b) }),
	bitwise(">>", shift, func(a, b int64) int64 { return a >> uint64(b) }),
	numeric("+", sum, plus),
	numeric("-", sum, subtract),
	numeric("*", product, multiply),
	numeric("/", product, arithmetic("/", func(a, b float64) float64 { return a / b }, nil)),
	numeric("%", product, arithmetic("%", math.Mod, func(a, b int64) int64 { return a % b })),
	numeric("**", power, arithmetic("**", math.Pow, nil)),
)

func bySymbol(all ...*operator) map[string]*operator {
	table := map[string]*operator{}
	for _, op := range all {
		table[op.symbol] = op
	}
	return table
}

// asNumber turns a string that holds a quantity into a number, and leaves other values as they are.
func asNumber(v *doc.Value, cost *budget.Budget) *doc.Value {
	if v.Kind() != doc.String || !funcs.MayBeQuantity(v.Text()) || !cost.Spend(funcs.QuantitySteps+len(v.Text())) {
		return v
	}
	return cmp.Or(funcs.Number(v), v)
}

// compareNumbers orders two numbers, or strings that hold a number or a quantity.
func compareNumbers(a, b *doc.Value, cost *budget.Budget) (order int, ok bool) {
	if order, ok := doc.CompareNumbers(a, b); ok {
		return order, true
	}
	return doc.CompareNumbers(asNumber(a, cost), asNumber(b, cost))
}

// Canonical gives all spellings of a number one text, as == holds between them and the number. Other text stays as it is.
func Canonical(text string) string {
	if text == "" || text[0] > '9' {
		return text // most text, which then costs no allocation
	}
	if f, ok := funcs.Number(doc.NewString(text)).Float(); ok {
		// Adding zero turns -0 into 0.
		return doc.NewFloat(f + 0).Text()
	}
	return text
}

// equality lets a number equal a string that holds it. Undefined equals nothing.
func equality(symbol string, want bool) *operator {
	return &operator{symbol: symbol, precedence: comparison, apply: func(env *Env, a, b *doc.Value) (*doc.Value, error) {
		if a.Kind() == b.Kind() || a.Kind() != doc.Number && b.Kind() != doc.Number {
			return doc.NewBool((a.Kind() == b.Kind() && same(a, b, &env.Context.Budget)) == want), nil
		}
		order, ok := compareNumbers(a, b, &env.Context.Budget)
		return doc.NewBool((ok && order == 0) == want), nil
	}}
}

func same(a, b *doc.Value, cost *budget.Budget) bool {
	return a != nil && (!a.IsContainer() || cost.Scan(a.Size())) && doc.Equal(a, b)
}

// ordering compares numbers, quantities and percentages by size, and other text by its bytes.
// A word is neither less nor greater than a number or a quantity.
func ordering(symbol string, test func(order int) bool) *operator {
	return &operator{symbol: symbol, precedence: comparison, apply: func(env *Env, a, b *doc.Value) (*doc.Value, error) {
		if !a.IsSet() || !b.IsSet() {
			return doc.NewBool(false), nil
		}
		if a.IsContainer() || b.IsContainer() {
			return nil, typeError("a comparison", a, b)
		}
		if order, ok := compareNumbers(a, b, &env.Context.Budget); ok {
			return doc.NewBool(test(order)), nil
		}
		if order, ok := doc.CompareNumbers(percentage(a), percentage(b)); ok {
			return doc.NewBool(test(order)), nil
		}
		if isAmount(a) || isAmount(b) {
			env.passOver(errNotANumber)
			return doc.NewBool(false), nil
		}
		return doc.NewBool(test(strings.Compare(a.Text(), b.Text()))), nil
	}}
}

// percentage returns the number of a text such as 25%, or nil.
func percentage(v *doc.Value) *doc.Value {
	if number, found := strings.CutSuffix(v.Text(), "%"); found {
		return doc.NewString(number)
	}
	return nil
}

// isAmount recognises a number, and a quantity with a unit. A string of digits alone may also be a version or a date.
func isAmount(v *doc.Value) bool {
	_, isDecimal := v.Float()
	return v.Kind() == doc.Number || !isDecimal && len(v.Text()) < 32 && funcs.Number(v) != nil
}

// Text returns the text that v is compared as, at the cost of b. Undefined and null have none.
func Text(v *doc.Value, b *budget.Budget) string {
	if v.IsContainer() && b.Search(v.Size()) {
		return v.String()
	}
	return v.Text()
}

// matching returns =~ or !~. It compiles the right side at each use, unless literal is set.
func matching(symbol string, literal *pattern.Pattern) *operator {
	apply := func(env *Env, subject, source *doc.Value) (*doc.Value, error) {
		p, cost := literal, &env.Context.Budget
		if p == nil {
			if !isScalar(source) {
				return nil, typeError("=~", subject, source)
			}
			var err error
			p, err = pattern.CompileWithin(source.Text(), cost)
			if err != nil {
				return nil, errors.New("the right side of =~ is not a valid pattern")
			}
		}
		return doc.NewBool(p.Matches(Text(subject, cost), cost) == (symbol == "=~")), nil
	}
	return &operator{symbol, comparison, apply, literal}
}

func typeError(operation string, operands ...*doc.Value) error {
	kinds := operands[0].Kind().String()
	if len(operands) > 1 {
		kinds += " and " + operands[1].Kind().String()
	}
	return aboutOperands(fmt.Errorf("%s does not apply to %s", operation, kinds), operands...)
}
