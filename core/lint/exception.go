package lint

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dragnet/core/rule"
)

var ineffectiveException = Check{
	ID:      "ineffective-exception",
	Summary: "An exception has expired, or names a rule that it cannot apply to.",
	Hint:    "remove the exception, or move its until",
	run: func(p *pass) {
		for i := range p.Exceptions {
			if e := &p.Exceptions[i]; e.Expired(p.now) {
				p.warn(site{field: fmt.Sprintf("spec.exceptions[%d].until", i)}, "", "%s", e.DescribeExpiry())
			}
		}
	},
}

// Exception returns the warnings for a ModRuleException. named gives a rule of that name or nil, and prefers that of the
// system namespace. A name that it does not know is no mistake, as exceptions are often kept apart from their rules.
func Exception(e *rule.Exception, named func(string) *rule.Rule, now time.Time) []Finding {
	p := &pass{check: ineffectiveException}
	if e.Expired(now) {
		p.warn(site{field: "spec.until"}, "", "%s", e.DescribeExpiry())
	}
	var inCriteria []Finding
	isFirst := true
	for i, name := range e.Rules {
		switch r, at := named(name), (site{field: fmt.Sprintf("spec.rules[%d]", i)}); {
		case r == nil:
		case !r.Scope.System:
			p.warn(at, "put the rule into the system namespace, or use its spec.exceptions",
				"an exception applies only to rules of the system namespace, and %s is not one", r.ID())
		case e.WhyNotFor(r) != "":
			p.warn(at, "write an exception of its own for that rule", "%s", e.WhyNotFor(r))
		case isFirst:
			inCriteria, isFirst = checkAsEntry(e, r), false
		case len(inCriteria) > 0:
			// A field need exist only in the kinds of one of the rules.
			others := checkAsEntry(e, r)
			inCriteria = slices.DeleteFunc(inCriteria, func(f Finding) bool {
				return !slices.ContainsFunc(others, func(other Finding) bool { return other.Field == f.Field && other.Check == f.Check })
			})
		}
	}
	return append(p.findings, inCriteria...)
}

// checkAsEntry returns what the checks say of the criteria of an exception, were it an entry of a rule's spec.exceptions.
func checkAsEntry(e *rule.Exception, r *rule.Rule) (findings []Finding) {
	with := *r
	with.Exceptions = []rule.Exception{*e}
	for _, f := range newSubject(&with, newLinter(r.Namespace, time.Time{})).check(neverHolds, celType, unknownField, allSkipsMissing) {
		if rest, found := strings.CutPrefix(f.Field, "spec.exceptions[0]"); found {
			f.Field, f.Severity = "spec"+rest, Warning
			findings = append(findings, f)
		}
	}
	return findings
}
