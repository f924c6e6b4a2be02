package convert

import (
	"cmp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

const (
	kyvernoSpecFields = `rules validationFailureAction validationFailureActionOverrides failurePolicy background admission
		applyRules emitWarning schemaValidation webhookTimeoutSeconds webhookConfiguration mutateExistingOnPolicyUpdate generateExisting
		generateExistingOnPolicyUpdate useServerSideApply`
	kyvernoRuleFields = `name match exclude context preconditions celPreconditions validate mutate generate verifyImages
		skipBackgroundRequests reportProperties`
)

// kyvernoRule is one rule of a ClusterPolicy or a Policy on its way to ModRules.
type kyvernoRule struct {
	translator
	spec, rule node
}

func (c *conversion) kyvernoPolicy(policy node, out *Policy) {
	policy = withoutBlankParts(policy)
	spec := policy.get("spec").only(kyvernoSpecFields)
	webhook := spec.get("webhookConfiguration").only("failurePolicy timeoutSeconds matchConditions")
	rules := spec.get("rules").required().items()
	if spec.get("applyRules").choice("All", "One") == "One" && len(rules) > 1 {
		spec.get("applyRules").refuse("stopping at the first rule that applies is not converted")
	}
	controllers := derivedKinds(policy)
	var tier int64
	for _, rule := range rules {
		rule.only(kyvernoRuleFields)
		d := &draft{at: rule, name: policy.name(), policy: policy.name(), rule: rule.get("name").required().text()}
		if len(rules) > 1 {
			d.name += "-" + strings.TrimPrefix(d.rule, d.name+"-")
		}
		if policy.kind() == "Policy" {
			d.namespace = cmp.Or(policy.namespace(), c.Namespace)
		}
		d.TargetNamespaceRegex = everywhere
		d.FailurePolicy = cmp.Or(webhook.get("failurePolicy").failurePolicy(), spec.get("failurePolicy").failurePolicy())
		d.Type = map[string]v1beta1.RuleType{
			"validate": v1beta1.TypeReject, "mutate": v1beta1.TypePatch, "generate": v1beta1.TypeGenerate, "verifyImages": v1beta1.TypeVerify,
		}[rule.oneOf("validate", "mutate", "generate", "verifyImages")]
		if d.Type == v1beta1.TypePatch {
			d.ExecutionTier = tier // each mutation sees the result of those before it
		}
		r := kyvernoRule{translator{conversion: c, d: d, at: rule, out: out}, spec, rule}
		drafts := r.convert(controllers)
		if d.Type == v1beta1.TypePatch {
			tier += int64(len(drafts))
		}
		out.drafts = append(out.drafts, drafts...)
	}
}

// withoutBlankParts leaves out the empty maps that Kyverno's own tools write for what a rule does not have.
func withoutBlankParts(policy node) node {
	var rules []*doc.Value
	for _, rule := range policy.get("spec", "rules").items() {
		for _, path := range [][]string{{"generate", "clone"}, {"generate", "cloneList"}, {"generate"}, {"mutate"}, {"validate"}} {
			if part := rule.get(path...); part.isEmpty() {
				rule.value = rule.value.WithPath(path, nil)
			}
		}
		rules = append(rules, rule.value)
	}
	return policy.withValue(policy.value.WithPath([]string{"spec", "rules"}, doc.NewList(rules...)))
}

func (r kyvernoRule) convert(controllers []kube.API) (drafts []*draft) {
	d := r.d
	match := r.coverMatch(controllers)
	if d.Type == v1beta1.TypeGenerate && namesDelete(r.rule.get("match").value) {
		r.rule.get("match").refuse("generating on DELETE is not converted: a Generate rule matches stored objects")
	}
	if !r.runsOnDelete() {
		d.dropDelete()
	}
	r.narrowByPreconditions()
	r.applyMatch(match)
	(&celPolicy{conversion: r.conversion, d: d}).conditions(r.spec.get("webhookConfiguration", "matchConditions"))
	r.translator = r.withContext(r.rule.get("context"))
	preconditions, _ := r.conditions(r.rule.get("preconditions"))
	d.require(preconditions)
	if !r.rule.get("validate", "cel").isSet() {
		r.rule.without("celPreconditions", "they are converted only for a rule with validate.cel")
	}
	switch d.Type {
	case v1beta1.TypeReject:
		drafts = r.validate(r.rule.get("validate"))
	case v1beta1.TypePatch:
		drafts = r.mutate(r.rule.get("mutate"))
	case v1beta1.TypeGenerate:
		drafts = r.generate(r.rule.get("generate"))
	default:
		drafts = r.verifyImages(r.rule.get("verifyImages"))
	}
	for _, part := range drafts {
		if admission := r.spec.get("admission"); !admission.flag(true) {
			part.withoutAdmission(admission, r.out)
		}
	}
	return drafts
}

// runsOnDelete reports whether Kyverno would judge a DELETE. It passes over patterns there, and has no object for a foreach.
func (r kyvernoRule) runsOnDelete() bool {
	validate := r.rule.get("validate")
	readsOldObject := func(entry node) bool { return strings.Contains(entry.get("list").text(), "request.oldObject") }
	return validate.get("deny").isSet() || validate.get("cel").isSet() && namesDelete(r.rule.get("match").value) ||
		slices.ContainsFunc(validate.get("foreach").items(), readsOldObject)
}

func namesDelete(match *doc.Value) (found bool) {
	eachText(match, func(text string) { found = found || text == string(v1beta1.Delete) })
	return found
}

// narrowByPreconditions settles the operations first, since the rest is shorter to write if DELETE is not among them.
func (r kyvernoRule) narrowByPreconditions() {
	trial := r.translator
	trial.d = r.d.clone()
	preconditions, _ := trial.withContext(r.rule.get("context")).conditions(r.rule.get("preconditions"))
	trial.d.require(preconditions)
	r.d.AdmissionOperations = trial.d.AdmissionOperations
}

// derivedKinds returns the workloads to which Kyverno extends the policy's rules for Pods. It does so for all of them, or for none.
func derivedKinds(policy node) []kube.API {
	const annotation = "pod-policies.kyverno.io/autogen-controllers"
	for _, rule := range policy.get("spec", "rules").items() {
		mutate := rule.get("mutate")
		hasJSONPatch := func(n node) bool { return n.get("patchesJson6902").isSet() }
		if rule.get("generate").isSet() || hasJSONPatch(mutate) || slices.ContainsFunc(mutate.get("foreach").items(), hasJSONPatch) {
			return nil
		}
		for _, block := range slices.Concat(blocksOf(rule.get("match")), blocksOf(rule.get("exclude"))) {
			resources := block.get("resources")
			kinds := block.kindFilters()
			narrows := slices.ContainsFunc([]string{"name", "names", "selector", "annotations"}, func(key string) bool {
				return !resources.get(key).isEmpty()
			})
			if narrows || len(kinds) > 1 && slices.ContainsFunc(kinds, kindFilter.isPod) {
				return nil
			}
		}
	}
	named := strings.ReplaceAll(policy.annotation(annotation), " ", "")
	switch named {
	case "none":
		return nil
	case "", "all":
		named = "DaemonSet,Deployment,ReplicaSet,StatefulSet,CronJob,Job,ReplicationController"
	}
	return workloads(policy.get("metadata", "annotations", annotation), strings.Split(named, ","))
}

func (f kindFilter) isPod() bool { return f.kind == "Pod" && f.subresource == "" }

// failureAction returns the action of a part that validates.
func (r kyvernoRule) failureAction(own node) v1beta1.Action {
	action := cmp.Or(own.choice("Enforce", "Audit"), r.spec.get("validationFailureAction").choice("Enforce", "Audit"))
	switch {
	case action == "Enforce":
		return v1beta1.Enforce
	case r.spec.get("emitWarning").flag(false):
		return v1beta1.Warn
	}
	return v1beta1.Audit
}
