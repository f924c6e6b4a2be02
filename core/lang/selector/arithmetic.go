package selector

import (
	"fmt"

	"dragnet/core/doc"
)

// calculationSteps covers reading two numbers from text and writing one.
const calculationSteps = 20

type calculation func(a, b *doc.Value) (*doc.Value, error)

var (
	add      = arithmetic("+", func(a, b float64) float64 { return a + b }, func(a, b int64) int64 { return a + b })
	subtract = arithmetic("-", func(a, b float64) float64 { return a - b }, func(a, b int64) int64 { return a - b })
	multiply = arithmetic("*", func(a, b float64) float64 { return a * b }, func(a, b int64) int64 { return a * b })
)

func numeric(symbol string, level precedence, calculate calculation) *operator {
	return &operator{symbol: symbol, precedence: level, apply: func(env *Env, a, b *doc.Value) (*doc.Value, error) {
		env.Context.Budget.Spend(calculationSteps)
		// Between two strings, + joins.
		if symbol != "+" || a.Kind() == doc.Number || b.Kind() == doc.Number {
			a, b = asNumber(a, &env.Context.Budget), asNumber(b, &env.Context.Budget)
		}
		return calculate(a, b)
	}}
}

// arithmetic uses exact, if there is one, for integers whose result cannot overflow.
func arithmetic(name string, approximate func(a, b float64) float64, exact func(a, b int64) int64) calculation {
	return func(a, b *doc.Value) (*doc.Value, error) {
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
func plus(a, b *doc.Value) (*doc.Value, error) {
	if !isScalar(a) || !isScalar(b) {
		return nil, typeError("+", a, b)
	}
	if _, numbers := doc.CompareNumbers(a, b); numbers && (a.Kind() == doc.Number || b.Kind() == doc.Number) {
		return add(a, b)
	}
	return doc.NewString(a.Text() + b.Text()), nil
}

func bitwise(name string, level precedence, apply func(a, b int64) int64) *operator {
	return numeric(name, level, func(a, b *doc.Value) (*doc.Value, error) {
		x, okX := a.Int()
		y, okY := b.Int()
		if !okX || !okY {
			return nil, typeError(name, a, b)
		}
		return doc.NewInt(apply(x, y)), nil
	})
}
