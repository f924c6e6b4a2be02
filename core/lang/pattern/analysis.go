package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLiteral cuts required literals short, which bounds the work of a Screen at each position.
const maxLiteral = 64

func size(re *syntax.Regexp) int {
	// regexp copies the ranges of a class for each place where it can match.
	n := 1 + len(re.Rune)/8
	if re.Op == syntax.OpLiteral {
		n = len(re.Rune)
	}
	for _, sub := range re.Sub {
		n += size(sub)
	}
	if re.Op == syntax.OpRepeat {
		n *= max(re.Min, re.Max, 1)
	}
	return n
}

// width estimates how many states of the pattern can be live at once. A literal has at most as
// many as it has copies of its first letter.
func width(re *syntax.Regexp) int {
	n := 0
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if r == re.Rune[0] {
				n++
			}
		}
	case syntax.OpConcat, syntax.OpCapture:
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpAlternate:
		n = 3
	case syntax.OpRepeat:
		n = min(max(re.Max-re.Min, re.Min-re.Max), 1)
	default:
		n = 1
	}
	for _, sub := range re.Sub {
		n += width(sub)
	}
	if re.Op == syntax.OpRepeat {
		n *= max(re.Min, re.Max, 1)
	}
	return n
}

// rescans reports whether a search may read far ahead and then settle for a short match, as in
// a.*b|a. Finding all matches of such a pattern is quadratic.
func rescans(re *syntax.Regexp, optional bool) bool {
	unbounded := re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0
	if unbounded && optional {
		return true
	}
	optional = optional || re.Op != syntax.OpConcat && re.Op != syntax.OpCapture
	return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return rescans(sub, optional) })
}

func required(re *syntax.Regexp) [][]string {
	switch re.Op {
	case syntax.OpLiteral:
		if literal := Fold(string(re.Rune)); !strings.ContainsRune(literal, utf8.RuneError) {
			return [][]string{{literal[max(0, len(literal)-maxLiteral):]}}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat, syntax.OpRepeat:
		var groups [][]string
		for _, sub := range re.Sub {
			if re.Op != syntax.OpRepeat || re.Min > 0 {
				groups = append(groups, required(sub)...)
			}
		}
		return groups
	case syntax.OpAlternate:
		var anyOf []string
		for _, sub := range re.Sub {
			groups := required(sub)
			if len(groups) == 0 {
				return nil
			}
			anyOf = append(anyOf, slices.MaxFunc(groups, func(a, b []string) int { return Shortest(a) - Shortest(b) })...)
		}
		return [][]string{anyOf}
	}
	return nil
}

// Shortest returns the length of the shortest literal of a group: the longer, the fewer texts hold one.
func Shortest(group []string) int {
	return len(slices.MinFunc(group, func(a, b string) int { return len(a) - len(b) }))
}

// literalTest returns a string comparison for a pattern that is one literal, anchored or not, and for .* and .+.
func literalTest(re *syntax.Regexp) func(string) bool {
	if re.Op == syntax.OpStar {
		return func(string) bool { return true }
	}
	if re.Op == syntax.OpPlus && re.Sub[0].Op == syntax.OpAnyCharNotNL {
		return func(text string) bool { return strings.TrimLeft(text, "\n") != "" }
	}
	parts := []*syntax.Regexp{re}
	if re.Op == syntax.OpConcat {
		parts = re.Sub
	}
	begins := parts[0].Op == syntax.OpBeginText
	if begins {
		parts = parts[1:]
	}
	ends := len(parts) == 2 && parts[1].Op == syntax.OpEndText
	if ends {
		parts = parts[:1]
	}
	if len(parts) != 1 || parts[0].Op != syntax.OpLiteral || parts[0].Flags&syntax.FoldCase != 0 {
		return nil
	}
	switch literal := string(parts[0].Rune); {
	case strings.ContainsRune(literal, utf8.RuneError):
		return nil
	case begins && ends:
		return func(text string) bool { return text == literal }
	case begins:
		return func(text string) bool { return strings.HasPrefix(text, literal) }
	case ends:
		return func(text string) bool { return strings.HasSuffix(text, literal) }
	default:
		return func(text string) bool { return strings.Contains(text, literal) }
	}
}

// Fold maps all the letters that (?i) treats alike to one of them: for ASCII, the lower case.
func Fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.Map(foldRune, text)
		}
	}
	return strings.ToLower(text)
}

func foldRune(r rune) rune {
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		least = min(least, other)
	}
	return unicode.ToLower(least)
}
