package render

import (
	"strings"

	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
)

// maxPatterns bounds the compiled patterns that an executor remembers.
const maxPatterns = 16

// regexFunctions replaces Sprig's, which compile their pattern at each call and cannot be charged for.
func regexFunctions() map[string]function {
	all := map[string]function{}
	for name, bound := range map[string]func(x *executor) any{
		"Match": func(x *executor) any {
			return func(source, text string) bool { return x.pattern(source).Matches(text, x.budget) }
		},
		"Find": func(x *executor) any {
			return func(source, text string) string { return x.searcher(source, text).FindString(text) }
		},
		"FindAll": func(x *executor) any {
			return func(source, text string, n int) []string { return x.searcher(source, text).FindAllString(text, n) }
		},
		"Split": func(x *executor) any {
			return func(source, text string, n int) []string { return x.searcher(source, text).Split(text, n) }
		},
		"ReplaceAll": func(x *executor) any {
			return func(source, text, with string) string {
				return x.replacer(source, text, with).ReplaceAllString(text, with)
			}
		},
		"ReplaceAllLiteral": func(x *executor) any {
			return func(source, text, with string) string {
				return x.replacer(source, text, with).ReplaceAllLiteralString(text, with)
			}
		},
	} {
		all["regex"+name], all["mustRegex"+name] = function{bound: bound}, function{bound: bound}
	}
	return all
}

// pattern compiles source once for each executor, and charges for it once in each execution.
func (x *executor) pattern(source string) *pattern.Pattern {
	known, ok := x.patterns[source]
	if !ok {
		// The source may be part of a request, whose memory is reused.
		source = strings.Clone(source)
		before := x.budget.Spent()
		p, err := pattern.CompileWithin(source, x.budget)
		if err != nil {
			panic(err)
		}
		if x.patterns == nil || len(x.patterns) == maxPatterns {
			x.patterns = map[string]*knownPattern{}
		}
		x.patterns[source] = &knownPattern{p, x.budget.Spent() - before, x.runs}
		return p
	}
	if known.chargedInRun != x.runs {
		known.chargedInRun = x.runs
		x.spend(known.steps)
	}
	return known.pattern
}

type knownPattern struct {
	pattern      *pattern.Pattern
	steps        int
	chargedInRun int
}

func (x *executor) searcher(source, text string) *pattern.Pattern {
	p := x.pattern(source)
	if !x.budget.Search(p.CostOfAll(text)) {
		x.fail(x.budget.Err())
	}
	return p
}

func (x *executor) replacer(source, text, with string) *pattern.Pattern {
	x.spend(budget.Product(len(text)+1, len(with)) / budget.BytesPerStep)
	return x.searcher(source, text)
}
