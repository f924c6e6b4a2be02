package convert

import (
	"regexp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
)

// This file has the ways in which a rule can test text against globs.

func hasWildcard(glob string) bool { return strings.ContainsAny(glob, "*?") }

// matchesGlobs tests a string.
func matchesGlobs(text cel.Expr, globs ...string) cel.Expr {
	switch {
	case slices.Contains(globs, "*"):
		return cel.True
	case !slices.ContainsFunc(globs, hasWildcard):
		return isOneOf(text, globs...)
	case len(globs) == 1 && globs[0] == "?*":
		return cel.Compare(text, "!=", cel.Text(""))
	}
	return cel.Call("matchesGlob", text, oneOrTexts(globs))
}

var globToRegex = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// regexOf returns a pattern for what any of the globs matches.
func regexOf(globs []string) string {
	alternatives := mapped(globs, func(glob string) string { return globToRegex.Replace(regexp.QuoteMeta(glob)) })
	if len(globs) == 1 {
		return "^" + alternatives[0] + "$"
	}
	return "^(" + strings.Join(alternatives, "|") + ")$"
}

// criterionOn asks that a select gives text which one of the globs matches.
func criterionOn(selected string, globs ...string) v1beta1.Criterion {
	switch {
	case slices.ContainsFunc(globs, hasWildcard):
		return v1beta1.Criterion{Select: selected, MatchRegex: new(regexOf(globs))}
	case len(globs) == 1:
		return v1beta1.Criterion{Select: selected, MatchValue: &globs[0]}
	}
	return v1beta1.Criterion{Select: selected, MatchValues: globs}
}

func globMatches(glob, text string) bool {
	return glob == "*" || glob == text || hasWildcard(glob) && folded(matchesGlobs(cel.Text(text), glob)).Is(cel.True)
}

// oneOrTexts returns a string or, for several, a list.
func oneOrTexts(texts []string) cel.Expr {
	if len(texts) == 1 {
		return cel.Text(texts[0])
	}
	return cel.Texts(texts...)
}

// isOneOf tests a string against constants, in which * is no wildcard.
func isOneOf(text cel.Expr, values ...string) cel.Expr {
	switch len(values) {
	case 0:
		return cel.False
	case 1:
		return cel.Compare(text, "==", cel.Text(values[0]))
	}
	return cel.Compare(text, "in", cel.Texts(values...))
}
