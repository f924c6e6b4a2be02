package lint

import (
	"regexp/syntax"
	"slices"
	"strings"

	"dragnet/core/lang/pattern"
)

// namespacePaths lead to the name of the object's namespace.
var namespacePaths = []string{"metadata.namespace", "syntheticRefs.namespace.metadata.name", "syntheticRefs.request.namespace"}

var unanchoredNamespace = Check{
	ID:      "unanchored-namespace",
	Summary: "A pattern for namespaces has no anchor, and so matches every name that contains it.",
	Hint:    "anchor it, as in ^(a|b)$ or ^team-; to match anywhere in the name, write .* on both sides",
	run: func(p *pass) {
		check := func(field string, compiled *pattern.Pattern) {
			if compiled == nil {
				return
			}
			if re, err := syntax.Parse(compiled.String(), syntax.Perl); err == nil && isLoose(re) {
				p.warn(site{field: field}, "", "%q also matches inside a longer name", compiled)
			}
		}
		if !p.Scope.System {
			return // the rule sees one namespace
		}
		check("spec.targetNamespaceRegex", p.Scope.NamespaceRegex)
		for _, c := range p.criteria {
			if c.Select != nil && c.Select.Plain() && !c.PerItem &&
				slices.Contains(namespacePaths, strings.Join(c.Select.Reads()[0], ".")) {
				check(c.field+".matchRegex", c.Pattern)
			}
		}
	},
}

// isLoose reports whether an alternative asks for some text, and does not say where.
func isLoose(re *syntax.Regexp) bool {
	switch {
	case re.Op == syntax.OpAlternate, re.Op == syntax.OpCapture:
		return slices.ContainsFunc(re.Sub, isLoose)
	case re.Op == syntax.OpConcat && isAnything(re.Sub[0]) && isAnything(re.Sub[len(re.Sub)-1]):
		return false
	}
	return has(re, syntax.OpLiteral) &&
		!has(re, syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpWordBoundary)
}

func isAnything(re *syntax.Regexp) bool {
	return (re.Op == syntax.OpStar || re.Op == syntax.OpPlus) && (re.Sub[0].Op == syntax.OpAnyCharNotNL || re.Sub[0].Op == syntax.OpAnyChar)
}

func has(re *syntax.Regexp, ops ...syntax.Op) bool {
	return slices.Contains(ops, re.Op) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return has(sub, ops...) })
}
