// Package lint finds the likely mistakes in rules that compile.
//
// Each check has fixtures in testdata. A false alarm is worse than silence, so
// a check says nothing where it cannot tell.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// IgnoreAnnotation, on a ModRule, lists with commas the checks whose warnings are not wanted.
const IgnoreAnnotation = "lint.kubemod.io/ignore"

// maxFindings keeps the report on a huge rule readable, and quick to make.
const maxFindings = 100

// Severity tells a rule that is refused from one that is suspect.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one mistake in a rule.
type Finding struct {
	// Check is the ID of a check, or Invalid.
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	// Field is a path such as spec.match[0].select.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	Mark    Mark   `json:"-"`
}

// Mark is a place within a field: the first Text from the byte Offset of its value on.
type Mark struct {
	Offset int
	Text   string
	// OnKey says that it is the field's name that is wrong.
	OnKey bool
}

// String returns the finding as one line.
func (f Finding) String() string {
	text := f.Field + ": " + f.Message
	if f.Hint != "" {
		text += "; " + f.Hint
	}
	return text + " [" + f.Check + "]"
}

// Check looks for one kind of mistake.
type Check struct {
	// ID never changes: people name it in IgnoreAnnotation, and code scanning tracks alerts by it.
	ID      string
	Summary string
	// Hint is the remedy, unless a finding knows a better one.
	Hint string
	// Severity is Error if the check can refuse a rule that is being written. One that is stored already still loads.
	Severity Severity
	run      func(*pass)
}

// Checks returns every check. Those that can refuse a rule come first, so that no warnings crowd them out.
func Checks() []Check {
	return []Check{
		duplicateKey, neverHolds, celType, templateInput,
		unknownField, unguardedAppend, unstableValue, defaultedField, allSkipsMissing,
		unanchoredNamespace, anySubject, ignoredNamespaceRegex, sameTier,
		noKind, unseenKind, misspeltKind, outOfScope, contradiction,
		eviction, restrictedNodeLabel, ineffectiveException, invalidManifest,
	}
}

// Rules returns the findings for each of some rules, which are taken to be installed together. The fields of
// custom kinds are checked if their CustomResourceDefinition is among crds.
func Rules(rules []*rule.Rule, systemNamespace string, now time.Time, crds ...*doc.Value) [][]Finding {
	l := newLinter(systemNamespace, now)
	l.declared = kindsOfCRDs(crds)
	subjects := make([]*subject, len(rules))
	for i, r := range rules {
		subjects[i] = l.add(r)
	}
	findings := make([][]Finding, len(rules))
	for i, s := range subjects {
		findings[i] = s.check(Checks()...)
	}
	return findings
}

// Among returns the findings for a rule that is about to join others, or to replace one of them. They
// include the installed rules that would depend on it.
func Among(r *rule.Rule, installed *store.Snapshot, now time.Time) []Finding {
	l := newLinter(installed.SystemNamespace(), now)
	s := l.add(r)
	var others []*subject
	visits := 0
	for other := range installed.All() {
		related := other.Tier == r.Tier && other.ID() != r.ID() && (mayFeed(r, other) || mayFeed(other, r))
		if related && visits < maxVisits && r.Scope.SharesNamespace(&other.Scope) {
			others = append(others, l.add(other))
			visits += others[len(others)-1].visits + other.Weight
		}
	}
	return append(s.check(Checks()...), s.dependants(others)...)
}

// Refusals returns the errors for which a cluster refuses a rule that compiles, when that is written.
func Refusals(r *rule.Rule) (errs field.ErrorList) {
	// No check that refuses reads the system namespace, or other rules.
	for _, f := range newSubject(r, newLinter("", time.Time{})).check(slices.DeleteFunc(Checks(), onlyWarns)...) {
		if f.Severity == Error {
			errs = append(errs, &field.Error{
				Type: field.ErrorTypeInvalid, Field: f.Field, BadValue: field.OmitValueType{}, Detail: f.Message + "; " + f.Hint,
			})
		}
	}
	return errs
}

func onlyWarns(c Check) bool { return c.Severity != Error }

// Without drops the warnings that ignored, the value of IgnoreAnnotation, names.
func Without(findings []Finding, ignored string) []Finding {
	ids := strings.Fields(strings.ReplaceAll(ignored, ",", " "))
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Severity == Warning && slices.Contains(ids, f.Check) })
}

// linter holds what the rules of one run share.
type linter struct {
	systemNamespace string
	now             time.Time
	kinds           map[string][]*kind // by Scope.TargetsKey
	declared        []*kind
	writers         writers
}

func newLinter(systemNamespace string, now time.Time) *linter {
	return &linter{systemNamespace: systemNamespace, now: now, kinds: map[string][]*kind{}, writers: writers{}}
}

func (l *linter) add(r *rule.Rule) *subject {
	s := newSubject(r, l)
	l.writers.add(s)
	return s
}

// pass is one check at work on one rule.
type pass struct {
	*subject
	check    Check
	findings []Finding
}

func (s *subject) check(checks ...Check) []Finding {
	p := &pass{subject: s}
	for _, p.check = range checks {
		p.check.run(p)
	}
	return p.findings
}

// site is a place in a rule.
type site struct {
	field string
	mark  Mark
}

func (p *pass) full() bool { return len(p.findings) >= maxFindings }

// warn reports a likely mistake.
func (p *pass) warn(at site, hint, format string, args ...any) {
	p.report(Warning, at, hint, fmt.Sprintf(format, args...))
}

// report reports a place once. An empty hint stands for the check's own.
func (p *pass) report(severity Severity, at site, hint, message string) {
	reported := func(f Finding) bool {
		return f.Check == p.check.ID && f.Severity == severity && at == site{f.Field, f.Mark}
	}
	if !p.full() && !slices.ContainsFunc(p.findings, reported) {
		p.findings = append(p.findings, Finding{p.check.ID, severity, at.field, message, cmp.Or(hint, p.check.Hint), at.mark})
	}
}
