package schema

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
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
			if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < nearest {
				best, nearest = candidate, d
			}
		}
	}
	return best
}
