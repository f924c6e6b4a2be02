package selector

import (
	"fmt"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// calculationSteps covers reading two numbers from text and writing one.
const calculationSteps = 20

type calculation func(a, b *doc.Value) (any, error)

var (
	add      = arithmetic("+", func(a, b float64) float64 { return a + b }, func(a, b int64) int64 { return a + b })
	subtract = arithmetic("-", func(a, b float64) float64 { return a - b }, func(a, b int64) int64 { return a - b })
)

func numeric(calculate calculation) builder {
	return binary(func(a, b *doc.Value, cost *budget.Budget) (any, error) {
		cost.Spend(calculationSteps)
		return calculate(a, b)
	})
}

// arithmetic uses exact, if there is one, for integers whose result cannot overflow.
func arithmetic(name string, approximate func(a, b float64) float64, exact func(a, b int64) int64) calculation {
	return func(a, b *doc.Value) (any, error) {
		x, okX := a.Float()
		y, okY := b.Float()
		if !okX || !okY {
			return nil, typeError(name, a, b)
		}
		f := approximate(x, y)
		result := doc.NewFloat(f)
		if result == nil {
			return nil, fmt.Errorf("the result of %s is not a number", name)
		}
		i, okI := a.Int()
		j, okJ := b.Int()
		if exact != nil && okI && okJ && -9e18 < f && f < 9e18 {
			result = doc.NewInt(exact(i, j))
		}
		return result, nil
	}
}

// plus joins two strings, adds numbers and numeric strings, and joins other scalars.
func plus(a, b *doc.Value, cost *budget.Budget) (any, error) {
	cost.Spend(calculationSteps)
	if !a.IsSet() || !b.IsSet() || a.IsContainer() || b.IsContainer() {
		return nil, typeError("+", a, b)
	}
	if _, numbers := doc.CompareNumbers(a, b); numbers && (a.Kind() == doc.Number || b.Kind() == doc.Number) {
		return add(a, b)
	}
	return doc.NewString(a.Text() + b.Text()), nil
}

func bitwise(name string, apply func(a, b int64) int64) builder {
	return numeric(func(a, b *doc.Value) (any, error) {
		x, okX := a.Int()
		y, okY := b.Int()
		if !okX || !okY {
			return nil, typeError(name, a, b)
		}
		return doc.NewInt(apply(x, y)), nil
	})
}
