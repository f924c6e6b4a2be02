package selector

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/PaesslerAG/gval"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
)

type builder = func(a, b gval.Evaluable) (gval.Evaluable, error)

// computed follows =~ and !~ in lowered text where the pattern is not one literal, and so was not weighed.
const computed = "~"

// operators are gval's, with gval's precedence, redefined for undefined values, exact integers and
// the budget.
func operators() map[string]builder {
	return map[string]builder{
		"??":            coalesce,
		"||":            logical(true),
		"&&":            logical(false),
		"==":            binary(func(a, b *doc.Value, cost *budget.Budget) (any, error) { return equal(a, b, cost), nil }),
		"!=":            binary(func(a, b *doc.Value, cost *budget.Budget) (any, error) { return !equal(a, b, cost), nil }),
		"<":             ordering(func(order int) bool { return order < 0 }),
		"<=":            ordering(func(order int) bool { return order <= 0 }),
		">":             ordering(func(order int) bool { return order > 0 }),
		">=":            ordering(func(order int) bool { return order >= 0 }),
		"=~":            matching(true),
		"!~":            matching(false),
		"=~" + computed: searching(nil, true),
		"!~" + computed: searching(nil, false),
		"in":            membership,
		"+":             binary(plus),
		"-":             numeric(subtract),
		"*":             numeric(arithmetic("*", func(a, b float64) float64 { return a * b }, func(a, b int64) int64 { return a * b })),
		"/":             numeric(arithmetic("/", func(a, b float64) float64 { return a / b }, nil)),
		"%":             numeric(arithmetic("%", math.Mod, func(a, b int64) int64 { return a % b })),
		"**":            numeric(arithmetic("**", math.Pow, nil)),
		"^":             bitwise("^", func(a, b int64) int64 { return a ^ b }),
		"&":             bitwise("&", func(a, b int64) int64 { return a & b }),
		"|":             bitwise("|", func(a, b int64) int64 { return a | b }),
		"<<":            bitwise("<<", func(a, b int64) int64 { return a << uint64(b) }),
		">>":            bitwise(">>", func(a, b int64) int64 { return a >> uint64(b) }),
	}
}

// holds is the verdict of a filter or a choice: present, and neither false nor null.
func holds(v *doc.Value) bool { return v.IsSet() && (v.Kind() != doc.Bool || v.IsTrue()) }

// truth is how !, && and || see a value. As in gval, 0 and "false" are false too.
func truth(v *doc.Value) bool {
	f, isNumber := v.Float()
	return holds(v) && v.Text() != "false" && v.Text() != "FALSE" && (!isNumber || f != 0)
}

func binary(apply func(a, b *doc.Value, cost *budget.Budget) (any, error)) builder {
	return func(left, right gval.Evaluable) (gval.Evaluable, error) {
		return func(c context.Context, root any) (any, error) {
			a, b, err := operands(c, left, right, root)
			if err != nil {
				return nil, err
			}
			return apply(a, b, budgetOf(root))
		}, nil
	}
}

// operands evaluates both sides of an operator, and pays for reading their text.
func operands(c context.Context, left, right gval.Evaluable, root any) (a, b *doc.Value, err error) {
	if a, err = evaluate(c, left, root); err == nil {
		b, err = evaluate(c, right, root)
	}
	if cost := budgetOf(root); err == nil && !cost.Scan(len(a.Text())+len(b.Text())) {
		err = cost.Err()
	}
	return a, b, err
}

func coalesce(left, right gval.Evaluable) (gval.Evaluable, error) {
	return func(c context.Context, root any) (any, error) {
		if x, err := left(c, root); err != nil || holds(valueOf(x)) {
			return x, err
		}
		return right(c, root)
	}, nil
}

// logical stops at the first operand whose truth is decisive.
func logical(decisive bool) builder {
	return func(left, right gval.Evaluable) (gval.Evaluable, error) {
		return func(c context.Context, root any) (any, error) {
			v, err := evaluate(c, left, root)
			if err == nil && truth(v) != decisive {
				v, err = evaluate(c, right, root)
			}
			return truth(v), err
		}, nil
	}
}

// equal lets a number equal a string that holds it. Undefined equals nothing.
func equal(a, b *doc.Value, cost *budget.Budget) bool {
	if a.Kind() != b.Kind() {
		order, ok := doc.CompareNumbers(a, b)
		return ok && order == 0
	}
	return same(a, b, cost)
}

func same(a, b *doc.Value, cost *budget.Budget) bool {
	return a != nil && (!a.IsContainer() || cost.Scan(a.Size())) && doc.Equal(a, b)
}

func ordering(test func(order int) bool) builder {
	return binary(func(a, b *doc.Value, _ *budget.Budget) (any, error) {
		if !a.IsSet() || !b.IsSet() {
			return false, nil
		}
		if a.IsContainer() || b.IsContainer() {
			return nil, typeError("a comparison", a, b)
		}
		if a.Kind() == doc.Number || b.Kind() == doc.Number {
			if order, ok := doc.CompareNumbers(a, b); ok {
				return test(order), nil
			}
		}
		return test(strings.Compare(a.Text(), b.Text())), nil
	})
}

// Text returns the text that v is compared as, at the cost of b. Undefined and null have none.
func Text(v *doc.Value, b *budget.Budget) string {
	if v.IsContainer() && b.Search(v.Size()) {
		return v.String()
	}
	return v.Text()
}

func matching(want bool) builder {
	return func(left, right gval.Evaluable) (gval.Evaluable, error) {
		source, _ := constantOf(right)
		fixed, err := pattern.Compile(source.Text())
		if err != nil {
			return nil, err
		}
		return searching(fixed, want)(left, constant(nil))
	}
}

// searching compiles the right side at each use, unless fixed is set.
func searching(fixed *pattern.Pattern, want bool) builder {
	return binary(func(subject, source *doc.Value, cost *budget.Budget) (any, error) {
		p := fixed
		if p == nil {
			if !source.IsSet() || source.IsContainer() {
				return nil, typeError("=~", subject, source)
			}
			var err error
			if p, err = pattern.CompileWithin(source.Text(), cost); err != nil {
				return nil, errors.New("the right side of =~ is not a valid pattern")
			}
		}
		return p.Matches(Text(subject, cost), cost) == want, nil
	})
}
