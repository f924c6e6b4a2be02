package celcode

import (
	"cmp"
	"regexp"
	"strings"
)

// token finds the parts of a source that matter to a rewrite: strings and comments, which it leaves alone, and chains of
// names such as object.spec.?hostPID. A chain that follows a dot belongs to something else.
var token = regexp.MustCompile(`(?s)(?:\b[bB]?[rR](?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*'))` +
	`|(?:\b[bB])?(?:"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|//[^\n]*` +
	`|(?:\.\s*\??\s*)?\w+(?:\s*\.\??\w+)*`)

var space = regexp.MustCompile(`\s+`)

func chainOf(token string) (chain string, isChain bool) {
	return space.ReplaceAllString(token, ""), !strings.ContainsAny(token, `"'/`) && token[0] != '.'
}

// Chains returns the chains of names in a source.
func Chains(source string) (chains []string) {
	for _, found := range token.FindAllString(source, -1) {
		if chain, ok := chainOf(found); ok {
			chains = append(chains, chain)
		}
	}
	return chains
}

// Rewrite replaces the start of each chain of names. pairs holds starts and their replacements, of which the first that fits counts.
func Rewrite(source string, pairs ...string) string {
	return token.ReplaceAllStringFunc(source, func(found string) string {
		chain, ok := chainOf(found)
		for i := 0; ok && i < len(pairs); i += 2 {
			if rest, fits := strings.CutPrefix(chain, pairs[i]); fits && (rest == "" || rest[0] == '.') {
				return pairs[i+1] + rest
			}
		}
		return found
	})
}

// ReplaceCalls replaces the calls of a function whose arguments hold no parentheses. replace gets their texts.
func ReplaceCalls(source, function string, replace func(args []string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range token.FindAllStringIndex(source, -1) {
		rest := source[at[1]:]
		inside, _, closed := strings.Cut(strings.TrimPrefix(rest, "("), ")")
		if at[0] < done || source[at[0]:at[1]] != function || !strings.HasPrefix(rest, "(") || !closed || strings.Contains(inside, "(") {
			continue
		}
		args := strings.Split(inside, ",")
		out.WriteString(source[done:at[0]] + replace(args))
		done = at[1] + len("()") + len(inside)
	}
	return out.String() + source[done:]
}

var breakable = regexp.MustCompile(`(&&|\|\||[?:,+]) +|\)\.(map|filter|exists|all)\(`)

// Wrap breaks the lines of a source that are wider than width, after && or || or before a macro if it can, and drops
// the spaces at their ends.
func Wrap(source string, width int) string {
	// Strings and comments stay as they are, so they are hidden from the search.
	hidden := token.ReplaceAllStringFunc(source, func(found string) string {
		if strings.ContainsAny(found, `"'/`) {
			return strings.Repeat("x", len(found))
		}
		return found
	})
	var lines []string
	for line := range strings.SplitSeq(hidden, "\n") {
		text := source[:len(line)]
		source = source[min(len(source), len(line)+1):]
		indent, more := "", line[:len(line)-len(strings.TrimLeft(line, " "))]+"  "
		for at := breakAt(line, width-len(indent)); at > 0; at = breakAt(line, width-len(indent)) {
			lines = append(lines, indent+strings.TrimRight(text[:at], " "))
			line, text, indent = line[at:], text[at:], more
		}
		lines = append(lines, indent+text[:len(strings.TrimRight(line, " \t\r"))])
	}
	return strings.Join(lines, "\n")
}

// breakAt returns where the second line begins, or 0 if one will do.
func breakAt(line string, width int) (at int) {
	line = strings.TrimRight(line, " \t\r")
	if len(line) <= width {
		return 0
	}
	afterLogic := 0
	for _, found := range breakable.FindAllStringIndex(line, -1) {
		if found[0] >= width && at > 0 {
			break
		}
		at = found[1]
		if line[found[0]] == ')' {
			at = found[0] + 1
		}
		if strings.ContainsAny(line[found[0]:at], "&|)") && found[0] > width/4 {
			afterLogic = at
		}
	}
	return cmp.Or(afterLogic, at)
}
