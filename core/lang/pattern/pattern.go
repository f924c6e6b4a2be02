// Package pattern runs regular expressions within a budget, and screens many of them at once.
package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"dragnet/core/lang/budget"
	"dragnet/core/lang/intern"
)

const (
	// maxSize bounds a pattern with its counted repeats written out, and so its memory and compile time.
	maxSize = 20_000

	// longText is the length from which looking for required literals first is worth a copy of the text.
	longText = 48
)

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	*regexp.Regexp

	size     int
	width    int
	rescans  bool
	required [][]string
	// literal, if set, answers without the regular expression.
	literal func(text string) bool
}

var errTooLarge = fmt.Errorf("the pattern is too large: more than %d elements", maxSize)

func unicodeClasses(text string) int { return strings.Count(text, `\p`) + strings.Count(text, `\P`) }

var compiled intern.Table[Pattern]

// Compile parses an RE2 expression.
func Compile(source string) (*Pattern, error) { return compiled.Get(source, compile) }

func compile(source string) (*Pattern, error) {
	// Parsing alone takes kilobytes for each Unicode class.
	if len(source)/4+100*unicodeClasses(source) > maxSize {
		return nil, errTooLarge
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &Pattern{size: size(tree), width: width(tree), rescans: rescans(tree, false), required: required(tree), literal: literalTest(tree)}
	if p.size > maxSize {
		return nil, errTooLarge
	}
	p.Regexp, err = regexp.Compile(source)
	return p, err
}

// CompileWithin compiles a pattern that is only known at run time, at the cost of b.
func CompileWithin(source string, b *budget.Budget) (*Pattern, error) {
	// Parsing costs most for Unicode classes and case folding, which take few characters to ask for.
	steps := 300 + 100*len(source) + 20_000*unicodeClasses(source)
	if strings.Contains(source, "(?") {
		steps += 400_000 * strings.Count(source, `\x{`)
	}
	if !b.Spend(steps) {
		return nil, b.Err()
	}
	p, err := compile(source)
	if err != nil {
		b.Spend(maxSize)
		return nil, err
	}
	b.Spend(30 * p.size)
	return p, b.Err()
}

// Matches reports whether text holds a match. It is false once b is spent.
func (p *Pattern) Matches(text string, b *budget.Budget) bool {
	if p.literal != nil {
		return b.Scan(len(text)) && p.literal(text)
	}
	if len(text) >= longText && len(p.required) > 0 {
		folded := Fold(text)
		inText := func(literal string) bool { return strings.Contains(folded, literal) }
		for _, anyOf := range p.required {
			if !b.Search(len(text)*len(anyOf)/16) || !slices.ContainsFunc(anyOf, inText) {
				return false
			}
		}
	}
	return b.Search(p.Cost(text)) && p.MatchString(text)
}

// MatchesName is Matches for a name of Kubernetes', which is too short to need a budget.
func (p *Pattern) MatchesName(name string) bool {
	if p.literal != nil {
		return p.literal(name)
	}
	return p.MatchString(name)
}

// Size returns the number of elements, with counted repeats written out.
func (p *Pattern) Size() int { return p.size }

// Cost bounds the steps of one search in text.
func (p *Pattern) Cost(text string) int { return 10 + budget.Product(len(text), 8+p.width)/6 }

// CostOfAll bounds the steps of finding every match in text.
func (p *Pattern) CostOfAll(text string) int {
	if p.rescans {
		return budget.Product(p.Cost(text), 1+len(text)/16)
	}
	return p.Cost(text) + 4*len(text)
}

// Required returns groups of literals, passed through Fold. A text that matches holds one of each group.
func (p *Pattern) Required() [][]string { return p.required }
