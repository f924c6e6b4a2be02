package render

import (
	"strings"

	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
)

// maxPatterns bounds the compiled patterns that a machine remembers.
const maxPatterns = 16

// regexFunctions replaces Sprig's, which compile their pattern at each call and cannot be priced.
func regexFunctions() map[string]function {
	all := map[string]function{}
	for name, bound := range map[string]func(m *machine) any{
		"Match": func(m *machine) any {
			return func(source, text string) bool { return m.pattern(source).Matches(text, m.budget) }
		},
		"Find": func(m *machine) any {
			return func(source, text string) string { return m.searcher(source, text).FindString(text) }
		},
		"FindAll": func(m *machine) any {
			return func(source, text string, n int) []string { return m.searcher(source, text).FindAllString(text, n) }
		},
		"Split": func(m *machine) any {
			return func(source, text string, n int) []string { return m.searcher(source, text).Split(text, n) }
		},
		"ReplaceAll": func(m *machine) any {
			return func(source, text, with string) string {
				return m.replacer(source, text, with).ReplaceAllString(text, with)
			}
		},
		"ReplaceAllLiteral": func(m *machine) any {
			return func(source, text, with string) string {
				return m.replacer(source, text, with).ReplaceAllLiteralString(text, with)
			}
		},
	} {
		all["regex"+name], all["mustRegex"+name] = function{bound: bound}, function{bound: bound}
	}
	return all
}

// pattern compiles source once for each machine, and charges for it once in each execution.
func (m *machine) pattern(source string) *pattern.Pattern {
	known, ok := m.patterns[source]
	if !ok {
		// The source may be part of a request, whose memory is reused.
		source = strings.Clone(source)
		before := m.budget.Spent()
		p, err := pattern.CompileWithin(source, m.budget)
		if err != nil {
			panic(err)
		}
		if m.patterns == nil || len(m.patterns) == maxPatterns {
			m.patterns = map[string]*knownPattern{}
		}
		m.patterns[source] = &knownPattern{p, m.budget.Spent() - before, m.runs}
		return p
	}
	if known.paidIn != m.runs {
		known.paidIn = m.runs
		m.spend(known.steps)
	}
	return known.pattern
}

type knownPattern struct {
	pattern *pattern.Pattern
	steps   int
	paidIn  int
}

func (m *machine) searcher(source, text string) *pattern.Pattern {
	p := m.pattern(source)
	if !m.budget.Search(p.CostOfAll(text)) {
		m.fail(m.budget.Err())
	}
	return p
}

func (m *machine) replacer(source, text, with string) *pattern.Pattern {
	m.spend(budget.Product(len(text)+1, len(with)) / budget.BytesPerStep)
	return m.searcher(source, text)
}
