package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// rejection is one way in which an object breaks a rule. Each becomes a ModRule.
type rejection struct {
	// each is the select of forEach, or empty.
	each string
	test cel.Expr
	// message is a string.
	message value
}

func (r kyvernoRule) validate(validate node) (drafts []*draft) {
	validate.only("message pattern anyPattern deny foreach cel podSecurity failureAction failureActionOverrides allowExistingViolations")
	r.d.Action = r.failureAction(validate.get("failureAction"))
	kind := validate.oneOf("pattern", "anyPattern", "deny", "foreach", "cel", "podSecurity")
	switch kind {
	case "cel":
		drafts = r.validateCEL(validate)
	case "podSecurity":
		drafts = r.podSecurity(validate.get(kind))
	case "foreach":
		drafts = r.rejectionRules(r.rejectEach(validate.get(kind), validate.get("message")))
	default:
		drafts = r.rejectionRules([]rejection{r.rejectWhole(validate)})
	}
	for _, d := range drafts {
		d.AllowExisting = kind != "cel" && validate.get("allowExistingViolations").flag(true) && d.judgesOnlyTheObject()
	}
	overrides := validate.get("failureActionOverrides")
	if overrides.isEmpty() && !validate.get("failureAction").isSet() {
		overrides = r.spec.get("validationFailureActionOverrides")
	}
	drafts = r.withOverrides(drafts, overrides)
	r.noteDifferences(drafts)
	return drafts
}

// noteDifferences says where the rules that enforce refuse more than their owner may expect.
func (r kyvernoRule) noteDifferences(drafts []*draft) {
	for _, d := range drafts {
		if d.Action != v1beta1.Enforce {
			continue
		}
		if d.AllowExisting {
			r.out.note("an update may keep its old violations but add none, where Kyverno lets an object break a rule further")
		}
		if d.runsOn(v1beta1.Delete) && !namesDelete(r.rule.value) {
			r.out.note("as in Kyverno, a deny that names no operations also refuses DELETE, and here from kubelets too: " +
				"remove it from admissionOperations if you did not mean that")
		}
	}
}

// judgesOnlyTheObject reports whether the stored object can be judged as if it were created, to see if it breaks the rule already.
func (d *draft) judgesOnlyTheObject() bool {
	readsUpdate := func(chain string) bool { return startsWith(chain, "oldObject", "refs.oldObject", "request.operation") }
	return d.runsOn(v1beta1.Create) && d.runsOn(v1beta1.Update) && !slices.ContainsFunc(d.criteriaReads(), readsUpdate)
}

// withOverrides gives each list of namespaces rules of its own, with its action. The first list that has a namespace counts.
func (r kyvernoRule) withOverrides(drafts []*draft, overrides node) (all []*draft) {
	for _, override := range overrides.items() {
		override.only("action namespaces namespaceSelector").without("namespaceSelector", "an override is converted only by namespaces")
		globs, action := override.get("namespaces").required().texts(), r.failureAction(override.get("action").required())
		for _, d := range drafts {
			other := d.clone()
			other.name, other.Action = d.name+"-"+strings.ToLower(string(action)), action
			inside := matchesGlobs(requestNamespace, globs...)
			other.requireFirst(inside)
			d.requireFirst(cel.Not(inside))
			all = append(all, other)
		}
	}
	return append(drafts, all...)
}

// requireFirst adds a criterion that is judged before any which could fail.
func (d *draft) requireFirst(test cel.Expr) {
	at := slices.IndexFunc(d.Match, func(c v1beta1.Criterion) bool { return c.CEL != "" })
	if at < 0 {
		at = len(d.Match)
	}
	d.Match = slices.Insert(d.Match, at, v1beta1.Criterion{CEL: test.Lines(celWidth)})
}

func (r kyvernoRule) validateCEL(validate node) []*draft {
	spec := validate.get("cel").only("expressions variables paramKind paramRef auditAnnotations generate")
	spec.without("auditAnnotations", "a ModRule cannot add its own audit annotations")
	p := &celPolicy{conversion: r.conversion, d: r.d}
	if r.d.derived {
		p.readThroughPodViews()
	}
	missing := p.params(spec.get("paramKind"), spec.get("paramRef"))
	p.variables(spec.get("variables"))
	p.conditions(r.rule.get("celPreconditions"))
	return append(p.validations(spec.get("expressions"), validate.get("message").text()), missing...)
}

func (r kyvernoRule) rejectionRules(rejections []rejection) (drafts []*draft) {
	for i, rejected := range rejections {
		d := r.d.part(i, len(rejections))
		d.ForEach = rejected.each
		d.require(rejected.test)
		if message := rejected.message; message.constant != nil {
			d.RejectMessage = escapeTemplate(strings.TrimSpace(message.constant.Text()))
		} else {
			d.MessageExpression = message.get.Lines(celWidth)
		}
		drafts = append(drafts, d)
	}
	return drafts
}

// message translates that of a rule, with those of its conditions. A variable in it that is not converted stays as it is written.
func (t translator) message(n node, more []value) (message value) {
	text := strings.TrimSpace(n.text())
	if text == "" && more == nil {
		text = "the object breaks the rule " + t.d.rule
	}
	defer func() {
		fault := recover()
		if _, isRefusal := fault.(*Refusal); isRefusal {
			message = constantText(text)
		} else if fault != nil {
			panic(fault)
		}
	}()
	t.inMessage = true
	return joinedText(append(t.in(n).parts(text), more...))
}

// judge translates the pattern, anyPattern or deny in a rule or a foreach. Patterns are for the subject.
func (t translator) judge(in node, subject value) (result verdict, messages []value) {
	switch kind := in.oneOf("pattern", "anyPattern", "deny"); kind {
	case "pattern":
		return t.checkWhole(subject, in.get(kind)), nil
	case "deny":
		test, messages := t.conditions(in.get(kind).only("conditions").get("conditions"))
		return failsIf(test), messages
	}
	// No pattern may pass, and not all may be skipped.
	var none, some []cel.Expr
	for _, pattern := range in.get("anyPattern").required().items() {
		v := t.checkWhole(subject, pattern)
		none, some = append(none, cel.Or(v.skip, v.fail)), append(some, v.fail)
	}
	if !slices.ContainsFunc(some, func(fail cel.Expr) bool { return slices.ContainsFunc(none, fail.Is) }) {
		none = append(none, cel.Or(some...))
	}
	return failsIf(cel.And(none...)), nil
}

func (t translator) checkWhole(subject value, pattern node) verdict {
	pattern.expect(doc.Object)
	if subject.selects == "$" && t.d.derived {
		subject.member = virtualMap(map[string]func() value{"spec": always(podView("spec")), "metadata": always(podView("metadata"))}).member
		for _, key := range pattern.keys() {
			if _, name := anchorOf(key); name != "spec" && name != "metadata" {
				pattern.get(key).refuse("a pattern for Pods and workloads is converted only for spec and metadata")
			}
		}
	}
	return t.check(subject, pattern, fails)
}

// rejectWhole uses forEach if the pattern is no more than a test of each item in a list.
func (r kyvernoRule) rejectWhole(validate node) rejection {
	v, messages := r.judge(validate, r.admitted())
	rejected := rejection{test: v.fail, message: r.message(validate.get("message"), messages)}
	if l := v.loop; l != nil && l.each != "" {
		rejected.each, rejected.test = l.each, cel.Source(cel.Rewrite(l.test.Lines(celWidth), l.name, "item"))
	}
	return rejected
}
