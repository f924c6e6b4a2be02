package selector

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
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
	// apply is not called for ??, || and && if their left side decides.
	apply func(env *Env, a, b *doc.Value) (*doc.Value, error)
	// pattern is the right side of =~ or !~, if that is a literal.
	pattern *pattern.Pattern
}

// operators are gval's, redefined for undefined values, exact integers and the budget.
var operators = bySymbol(
	&operator{symbol: "??", precedence: coalescing, apply: func(_ *Env, _, b *doc.Value) (*doc.Value, error) { return b, nil }},
	&operator{symbol: "||", precedence: logicalOr, apply: truthOfRight},
	&operator{symbol: "&&", precedence: logicalAnd, apply: truthOfRight},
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

// holds is the verdict of a filter or a choice: present, and neither false nor null.
func holds(v *doc.Value) bool { return v.IsSet() && (v.Kind() != doc.Bool || v.IsTrue()) }

// truth is how !, && and || see a value. As in gval, 0 and "false" are false too.
func truth(v *doc.Value) bool {
	f, isNumber := v.Float()
	return holds(v) && v.Text() != "false" && v.Text() != "FALSE" && (!isNumber || f != 0)
}

func truthOfRight(_ *Env, _, b *doc.Value) (*doc.Value, error) { return doc.NewBool(truth(b)), nil }

// equality lets a number equal a string that holds it. Undefined equals nothing.
func equality(symbol string, want bool) *operator {
	return &operator{symbol: symbol, precedence: comparison, apply: func(env *Env, a, b *doc.Value) (*doc.Value, error) {
		if a.Kind() == b.Kind() {
			return doc.NewBool(same(a, b, &env.Context.Budget) == want), nil
		}
		order, ok := doc.CompareNumbers(a, b)
		return doc.NewBool((ok && order == 0) == want), nil
	}}
}

func same(a, b *doc.Value, cost *budget.Budget) bool {
	return a != nil && (!a.IsContainer() || cost.Scan(a.Size())) && doc.Equal(a, b)
}

func ordering(symbol string, test func(order int) bool) *operator {
	return &operator{symbol: symbol, precedence: comparison, apply: func(_ *Env, a, b *doc.Value) (*doc.Value, error) {
		if !a.IsSet() || !b.IsSet() {
			return doc.NewBool(false), nil
		}
		if a.IsContainer() || b.IsContainer() {
			return nil, typeError("a comparison", a, b)
		}
		if a.Kind() == doc.Number || b.Kind() == doc.Number {
			if order, ok := doc.CompareNumbers(a, b); ok {
				return doc.NewBool(test(order)), nil
			}
		}
		return doc.NewBool(test(strings.Compare(a.Text(), b.Text()))), nil
	}}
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
	return fmt.Errorf("%s does not apply to %s", operation, kinds)
}
