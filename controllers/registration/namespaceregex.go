package registration

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// alphabet holds the characters of a namespace's name, in order.
	alphabet = "-0123456789abcdefghijklmnopqrstuvwxyz"
	// maxExpanded bounds the names into which one pattern is written out.
	maxExpanded = 256
)

// ruleNamespaces is the namespaces that one rule applies to: all, or some names, or those that match a pattern.
// Only a pattern needs CEL, for which the API server converts each request's object.
type ruleNamespaces struct {
	// system says that the rule is in the system namespace.
	system  bool
	all     bool
	names   []string
	pattern *regexp.Regexp
	// labels narrows any of those. It is sorted by key.
	labels requirements
}

func (c ruleNamespaces) empty() bool { return !c.all && c.pattern == nil && len(c.names) == 0 }

// key is equal for equal values.
func (c ruleNamespaces) key() string {
	return fmt.Sprint(c.system, c.all, c.names, c.pattern, c.labels)
}

// parseNamespaceRegex reads a targetNamespaceRegex. What it cannot read stands for every namespace, which is never wrong.
func parseNamespaceRegex(source string) ruleNamespaces {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return ruleNamespaces{all: true}
	}
	tree = restrictToAlphabet(tree)
	if matchesAll(tree) {
		return ruleNamespaces{all: true}
	}
	if names, ok := namesOf(tree); ok {
		return ruleNamespaces{names: names}
	}
	pattern, err := regexp.Compile(tree.String())
	return ruleNamespaces{all: err != nil, pattern: pattern}
}

// restrictToAlphabet rewrites a pattern for the alphabet. The result has no syntax that an API server built with an
// older Go could refuse, such as named groups or Unicode classes.
func restrictToAlphabet(re *syntax.Regexp) *syntax.Regexp {
	switch re.Op {
	case syntax.OpCapture:
		return restrictToAlphabet(re.Sub[0])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpCharClass:
		class := &syntax.Regexp{Op: syntax.OpNoMatch}
		original := syntax.Inst{Op: syntax.InstRune, Rune: re.Rune}
		for _, r := range alphabet {
			if re.Op != syntax.OpCharClass || original.MatchRune(r) {
				class.Op, class.Rune = syntax.OpCharClass, append(class.Rune, r, r)
			}
		}
		return class
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			re.Rune, re.Flags = []rune(strings.ToLower(string(re.Rune))), 0
		}
		if strings.Trim(string(re.Rune), alphabet) != "" {
			return &syntax.Regexp{Op: syntax.OpNoMatch}
		}
	}
	for i := range re.Sub {
		re.Sub[i] = restrictToAlphabet(re.Sub[i])
	}
	return re
}

// matchesAll knows the usual ways to say so, such as .* and ^.+$.
func matchesAll(re *syntax.Regexp) bool {
	anyChar := func(re *syntax.Regexp) bool { return re.Op == syntax.OpCharClass && len(re.Rune) == 2*len(alphabet) }
	parts := []*syntax.Regexp{re}
	if re.Op == syntax.OpConcat {
		parts = slices.Clone(re.Sub)
	}
	if parts[0].Op == syntax.OpBeginText {
		parts = parts[1:]
	}
	if len(parts) == 2 && parts[1].Op == syntax.OpEndText && !anyChar(parts[0]) {
		parts = parts[:1]
	}
	if len(parts) != 1 {
		return len(parts) == 0
	}
	return anyChar(parts[0]) || (parts[0].Op == syntax.OpStar || parts[0].Op == syntax.OpPlus) && anyChar(parts[0].Sub[0])
}

// namesOf returns the names that match, if the pattern just lists some, as ^(a|b)$ does.
func namesOf(re *syntax.Regexp) (names []string, ok bool) {
	texts := expand(re)
	for _, text := range texts {
		name, begins := strings.CutPrefix(text, "^")
		name, ends := strings.CutSuffix(name, "$")
		if !begins || !ends || strings.ContainsAny(name, "^$") {
			return nil, false
		}
		if len(validation.IsDNS1123Label(name)) == 0 {
			names = append(names, name)
		}
	}
	return names, texts != nil
}

// expand returns every text that a restricted pattern stands for, anchors included, or nil if there are many.
func expand(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpBeginText:
		return []string{"^"}
	case syntax.OpEndText:
		return []string{"$"}
	case syntax.OpEmptyMatch, syntax.OpLiteral:
		return []string{string(re.Rune)}
	case syntax.OpCharClass:
		for pair := range slices.Chunk(re.Rune, 2) {
			texts = append(texts, string(pair[0]))
		}
		return texts
	case syntax.OpConcat, syntax.OpQuest:
		texts = []string{""}
	case syntax.OpAlternate:
	default:
		return nil
	}
	for _, sub := range re.Sub {
		next := expand(sub)
		if re.Op != syntax.OpConcat {
			texts = append(texts, next...)
		} else {
			var joined []string
			for _, head := range texts {
				for _, tail := range next {
					joined = append(joined, head+tail)
				}
			}
			texts = joined
		}
		if next == nil || len(texts) > maxExpanded {
			return nil
		}
	}
	return texts
}
