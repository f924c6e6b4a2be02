package complete

import (
	"regexp"
	"slices"
	"strings"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// plainText needs no quotes or escapes, in YAML or in an expression.
	plainText = regexp.MustCompile(`^\w[\w./-]{0,316}$`)
	quotedKey = regexp.MustCompile(`^["'](.*)["']$`)
)

// path is the end of an expression, such as $.spec.containers[*] or object.metadata.
type path struct {
	// before is the expression up to the path. root is a name, $ or @. It is empty if the path begins with a dot.
	before, root string
	keys         []string
}

// pathAtEnd reads backwards. Selects, templates and CEL write their paths alike.
func pathAtEnd(text string) (p path) {
	for {
		if inner, found := strings.CutSuffix(text, "]"); found && openBracket(inner) >= 0 {
			open := openBracket(inner)
			key := anyItem
			if quoted := quotedKey.FindStringSubmatch(inner[open+1:]); quoted != nil {
				key = quoted[1]
			}
			text, p.keys = inner[:open], append(p.keys, key)
			continue
		}
		rest := strings.TrimRightFunc(text, isInName)
		name := text[len(rest):]
		if name == "" || !strings.HasSuffix(rest, ".") {
			slices.Reverse(p.keys)
			return path{rest, name, p.keys}
		}
		text, p.keys = rest[:len(rest)-1], append(p.keys, name)
	}
}

func isInName(r rune) bool {
	return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_' || r == '$' || r == '@'
}

// openBracket returns the position of the last [ that is not closed, or -1.
func openBracket(text string) int {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch {
		case text[i] == ']':
			depth++
		case text[i] == '[' && depth == 0:
			return i
		case text[i] == '[':
			depth--
		}
	}
	return -1
}

// afterDot spells the keys that need no brackets.
func afterDot(key string) string { return identifier.FindString(key) }

// dotOrBrackets spells the keys of selects and CEL.
func (s *scope) dotOrBrackets(key string) string {
	if !identifier.MatchString(key) && plainText.MatchString(key) {
		return "[" + s.quote + key + s.quote + "]"
	}
	return afterDot(key)
}
