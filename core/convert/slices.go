package convert

import (
	"slices"
)

func distinct[T comparable](values []T) (unique []T) {
	for _, v := range values {
		if !slices.Contains(unique, v) {
			unique = append(unique, v)
		}
	}
	return unique
}

// mapped returns the result of f for each value, or nil if there is none.
func mapped[T, U any](values []T, f func(T) U) (results []U) {
	for _, v := range values {
		results = append(results, f(v))
	}
	return results
}

// every reports whether all values pass a test.
func every[T any](values []T, test func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !test(v) })
}
