package funcs

import (
	"slices"
	"unicode/utf8"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// matchesGlob reports whether a scalar, or any item of a list, matches a glob or any of a list of them.
func matchesGlob(args []*doc.Value, b *budget.Budget) *doc.Value {
	globs := itemsOf(args[1])
	return doc.NewBool(slices.ContainsFunc(itemsOf(args[0]), func(v *doc.Value) bool { return matchesAny(v, globs, b) }))
}

// allMatchGlob is matchesGlob for every item of a list.
func allMatchGlob(args []*doc.Value, b *budget.Budget) *doc.Value {
	globs := itemsOf(args[1])
	return doc.NewBool(!slices.ContainsFunc(itemsOf(args[0]), func(v *doc.Value) bool { return !matchesAny(v, globs, b) }))
}

func matchesAny(v *doc.Value, globs []*doc.Value, b *budget.Budget) bool {
	text, isScalar := scalarText(v)
	return isScalar && b.Err() == nil && slices.ContainsFunc(globs, func(g *doc.Value) bool {
		glob, isScalar := scalarText(g)
		return b.Spend(1) && isScalar && globMatches(glob, text, b)
	})
}

// globMatches matches all of text. In the glob, * stands for any text, and ? for one character.
func globMatches(glob, text string, b *budget.Budget) bool {
	// After a mismatch, the latest * takes one more character. No earlier one needs to.
	afterStar, starEnd := -1, 0
	g, t := 0, 0
	for turn := 1; t < len(text); turn++ {
		if turn%budget.BytesPerStep == 0 && !b.Spend(2) {
			return false
		}
		switch {
		case g < len(glob) && glob[g] == '*':
			g++
			afterStar, starEnd = g, t
		case g < len(glob) && glob[g] == '?':
			_, size := utf8.DecodeRuneInString(text[t:])
			g, t = g+1, t+size
		case g < len(glob) && glob[g] == text[t]:
			g, t = g+1, t+1
		case afterStar < 0:
			return false
		default:
			_, size := utf8.DecodeRuneInString(text[starEnd:])
			starEnd += size
			g, t = afterStar, starEnd
		}
	}
	for g < len(glob) && glob[g] == '*' && b.Spend(1) {
		g++
	}
	return g == len(glob)
}
