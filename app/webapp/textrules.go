package webapp

import (
	"fmt"

	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// readRuleTexts compiles and lints the rules, and reports whether any compiles.
func (r *textRequest) readRuleTexts() bool {
	var rules []*rule.Rule
	var sources []*manifest.Object
	r.eachObject("modRules", func(o *manifest.Object) {
		if !r.takesRules(r.job.ctx) {
			return
		}
		place := o.Place("")
		if !offline.IsModRule(o.Value) {
			r.problems.add(lint.Warning, place, fmt.Sprintf("%s: skipped, because it is not a ModRule", o))
			return
		}
		compiled, faults := r.addRule(o.Value, place, "modRules")
		r.report(o, lint.Errors(faults))
		if compiled != nil {
			rules, sources, r.ruleLines[compiled.ID()] = append(rules, compiled), append(sources, o), place.Line
		}
	})
	if r.refusal == nil && r.takesRules(r.job.ctx) {
		for i, findings := range lint.Rules(rules, r.rules.SystemNamespace) {
			r.report(sources[i], lint.Without(findings, sources[i].Value.Get("metadata", "annotations", lint.IgnoreAnnotation).Text()))
		}
	}
	return len(rules) > 0
}

func (r *textRequest) report(o *manifest.Object, findings []lint.Finding) {
	for _, f := range findings {
		if r.problems.full(f.Severity) {
			return
		}
		message := f.String()
		if f.Check == lint.Invalid {
			message = f.Field + ": " + f.Message
		}
		r.problems.add(f.Severity, o.Point(f.Field, f.Mark.Offset, f.Mark.Text, f.Mark.OnKey).Place, message)
	}
}
