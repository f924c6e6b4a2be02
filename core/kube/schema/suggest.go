package schema

import (
	"fmt"
	"strings"
)

// Suggest returns a hint for a name that is not among known: the nearest one, or all of them.
func Suggest(name string, known []string) string {
	if best := Nearest(name, known); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "there are " + strings.Join(known, ", ")
}

// Nearest returns the one of known that name may be a misspelling of, or "".
func Nearest(name string, known []string) string {
	best, nearest := "", min(len(name)/3+2, 5)
	for _, candidate := range known {
		if len(name) < len(candidate)+nearest {
			if d := distance(strings.ToLower(name), strings.ToLower(candidate)); d < nearest {
				best, nearest = candidate, d
			}
		}
	}
	return best
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
