package convert

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// kyvernoException converts a PolicyException. It needs its policies, since it must name the rules that they have become.
func (c *conversion) kyvernoException(source node, out *Policy) {
	spec := source.get("spec")
	if source.group() == kyvernoCELGroup {
		c.celException(spec.only("policyRefs matchConditions"), out)
		return
	}
	spec.only("exceptions match conditions background")
	// Kyverno has a rule each for Pods, for CronJobs and for the other workloads, where Dragnet has one.
	var tests []cel.Expr
	rulesByKinds := map[string][]string{}
	exception := newException(source)
	for _, entry := range spec.get("exceptions").required().items() {
		policy := c.convertedPolicy(entry.only("policyName ruleNames").get("policyName"), "ClusterPolicy")
		globs := entry.get("ruleNames").required().texts()
		for _, d := range policy.drafts {
			if test := d.exceptedKinds(globs); !test.Is(cel.False) {
				if rulesByKinds[test.String()] == nil {
					tests = append(tests, test)
				}
				rulesByKinds[test.String()] = append(rulesByKinds[test.String()], d.name)
				if d.mutates() {
					exception.Type = d.Type
				}
			}
		}
	}
	if tests == nil {
		spec.get("exceptions").refuse("it names no rule of its policies")
	}
	for i, test := range tests {
		d := exception.part(i, len(tests))
		m := c.newMatcher(d, spec.get("match").required(), nil)
		if d.Resources != nil && d.Resources[0] != v1beta1.AllResources {
			d.require(c.kindTest(m.kinds))
		}
		named := d.Operations()
		d.AdmissionOperations = distinct(append([]v1beta1.Operation{v1beta1.Create, v1beta1.Update, v1beta1.Delete}, named...))
		d.isException = true
		d.require(d.operationTest(named))
		m.match(spec.get("match"))
		conditions, _ := translator{conversion: c, d: d, at: spec, out: out}.conditions(spec.get("conditions"))
		d.require(cel.And(test, conditions))
		c.finishException(d, rulesByKinds[test.String()], out)
	}
}

// noteMissingException warns the policies that a refused exception names, as they now apply to what it spared.
func (c *conversion) noteMissingException(exception *doc.Value) {
	for _, entry := range slices.Concat(exception.Get("spec", "exceptions").Members(), exception.Get("spec", "policyRefs").Members()) {
		named := cmp.Or(entry.Value.Get("policyName"), entry.Value.Get("name")).Text()
		for _, p := range c.policies {
			metadata := p.Source.Get("metadata")
			if named == path.Join(metadata.Get("namespace").Text(), metadata.Get("name").Text()) {
				p.note("the PolicyException " + exception.Get("metadata", "name").Text() + " is left out, so the rules apply to what it spared")
			}
		}
	}
}

func newException(source node) *draft {
	d := &draft{at: source.get("spec"), name: strings.TrimPrefix(source.namespace()+"-"+source.name(), "-"), policy: source.name()}
	d.TargetNamespaceRegex = everywhere
	return d
}

// exceptedKinds tests for the kinds of which the rule is among the names of an exception.
func (d *draft) exceptedKinds(globs []string) cel.Expr {
	named := func(name string) bool {
		const maxName = 63
		name = name[:min(len(name), maxName)]
		return slices.ContainsFunc(globs, func(glob string) bool { return globMatches(glob, name) })
	}
	if !d.derived {
		return cel.Bool(named(d.rule))
	}
	var kinds []string
	for _, api := range d.targets.apis {
		prefix := map[kube.Resource]string{kube.Pods: "-", {Group: "batch", Name: "cronjobs"}: "autogen-cronjob-"}[api.Resource]
		if named(strings.TrimPrefix(cmp.Or(prefix, "autogen-"), "-") + d.rule) {
			kinds = append(kinds, api.Kind.Kind)
		}
	}
	if len(kinds) == len(d.targets.apis) {
		return cel.True
	}
	return matchesGlobs(cel.Name("request.kind.kind"), kinds...)
}

func (c *conversion) convertedPolicy(name node, kind string) *Policy {
	if strings.Contains(name.required().text(), "/") || strings.HasPrefix(kind, "Namespaced") {
		name.refuse("an exception from a policy in a namespace is not converted: add it to spec.exceptions of that rule")
	}
	for _, p := range c.policies {
		if p.Refusal == nil && p.Source.Get("kind").Text() == kind && p.Source.Get("metadata", "name").Text() == name.text() {
			return p
		}
	}
	name.refuse("the %s %q was not given, or not converted", kind, name.text())
	return nil
}

func (c *conversion) celException(spec node, out *Policy) {
	var rules []string
	d := newException(spec)
	d.isException = true
	p := &celPolicy{conversion: c, d: d}
	for _, ref := range spec.get("policyRefs").required().items() {
		for _, converted := range c.convertedPolicy(ref.only("name kind").get("name"), ref.get("kind").required().text()).drafts {
			rules = append(rules, converted.name)
			d.targets.apis, d.targets.all = append(d.targets.apis, converted.targets.apis...), d.targets.all || converted.targets.all
		}
	}
	p.conditions(spec.get("matchConditions"))
	c.finishException(d, rules, out)
}

func (c *conversion) finishException(d *draft, rules []string, out *Policy) {
	d.dropUnused()
	if d.Refs != nil || d.Variables != nil {
		d.at.refuse("an exception that needs variables or lookups is not converted")
	}
	manifest := c.manifest(v1beta1.ExceptionKind, d, documentOf(v1beta1.ModRuleExceptionSpec{
		Rules: distinct(rules), TargetNamespaceRegex: d.TargetNamespaceRegex, NamespaceSelector: d.NamespaceSelector, Match: d.Match,
		Reason: "imported from the PolicyException " + strings.TrimPrefix(d.at.namespace()+"/"+d.policy, "/"),
	}))
	if _, errs := rule.LoadException(manifest.JSON(), c.SystemNamespace, nil); len(errs) > 0 {
		d.at.refuse("as a ModRuleException it would be refused: %s: %s", errs[0].Field, errs[0].Detail)
	}
	out.Objects = append(out.Objects, manifest)
}
