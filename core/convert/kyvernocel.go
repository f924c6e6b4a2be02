package convert

import (
	"cmp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
)

// kyvernoCELFields holds, for each of Kyverno's CEL policies, the fields of its spec besides those that all have.
var kyvernoCELFields = map[string]string{
	"ValidatingPolicy":      "validations validationActions auditAnnotations failurePolicy autogen",
	"MutatingPolicy":        "mutations reinvocationPolicy failurePolicy autogen targetMatchConstraints",
	"GeneratingPolicy":      "generate",
	"ImageValidatingPolicy": "validations validationActions failurePolicy autogen " + imagePolicyFields,
}

func (c *conversion) kyvernoCELPolicy(policy node, out *Policy) {
	kind, namespaced := strings.CutPrefix(policy.kind(), "Namespaced")
	spec := policy.get("spec").only("matchConstraints matchConditions variables evaluation webhookConfiguration " + kyvernoCELFields[kind])
	spec.get("webhookConfiguration").only("timeoutSeconds")
	spec.without("auditAnnotations", "a ModRule cannot add its own audit annotations")
	spec.without("targetMatchConstraints", "changing other objects than the admitted one is not converted")
	d := &draft{at: spec, name: policy.name(), policy: policy.name()}
	if namespaced {
		d.namespace = cmp.Or(policy.namespace(), c.Namespace)
	}
	d.Type = map[string]v1beta1.RuleType{
		"ValidatingPolicy": v1beta1.TypeReject, "MutatingPolicy": v1beta1.TypePatch,
		"GeneratingPolicy": v1beta1.TypeGenerate, "ImageValidatingPolicy": v1beta1.TypeVerify,
	}[kind]
	d.TargetNamespaceRegex, d.FailurePolicy = everywhere, spec.get("failurePolicy").failurePolicy()
	d.Action = spec.get("validationActions").validationAction()
	d.readEvaluation(spec.get("evaluation"), out)

	p := &celPolicy{conversion: c, d: d, kyverno: true}
	match := spec.get("matchConstraints").only(matchFields)
	c.coverResources(d, match, out)
	c.narrow(d, match)
	p.extendToWorkloads(match, spec.get("autogen"))
	p.variables(spec.get("variables"))
	p.conditions(spec.get("matchConditions"))
	out.drafts = []*draft{d}
	switch d.Type {
	case v1beta1.TypeReject:
		out.drafts = p.validations(spec.get("validations"), "")
	case v1beta1.TypePatch:
		p.mutations(spec, out)
	case v1beta1.TypeGenerate:
		p.generate(spec, out)
	default:
		out.drafts = p.verifyImages(spec, out)
	}
}

func (d *draft) readEvaluation(evaluation node, out *Policy) {
	evaluation.get("mode").choice("Kubernetes")
	switches := []string{"admission", "background", "mutateExisting", "synchronize", "generateExisting", "orphanDownstreamOnPolicyDelete"}
	evaluation.only("mode " + strings.Join(switches, " "))
	for _, key := range switches {
		evaluation.get(key).only("enabled")
	}
	if evaluation.get("mutateExisting", "enabled").flag(false) {
		evaluation.get("mutateExisting").refuse("a Patch rule does not change objects that are stored already")
	}
	if admission := evaluation.get("admission", "enabled"); !admission.flag(true) {
		d.withoutAdmission(admission, out)
	}
}

// withoutAdmission is for a policy that Kyverno runs only in its background scans.
func (d *draft) withoutAdmission(at node, out *Policy) {
	if d.Type != v1beta1.TypeReject && d.Type != v1beta1.TypeVerify {
		at.refuse("a policy that is switched off for admission is converted only if it validates")
	}
	d.Action = v1beta1.Audit
	out.note("the policy was switched off for admission, so the rule only audits")
}

// extendToWorkloads does what Kyverno's autogen does for a policy that names nothing but Pods.
func (p *celPolicy) extendToWorkloads(match, autogen node) {
	autogen.only("podControllers validatingAdmissionPolicy mutatingAdmissionPolicy")
	listed := autogen.get("podControllers").only("controllers").get("controllers")
	names := listed.texts()
	if !listed.isSet() {
		names = []string{"daemonsets", "deployments", "replicasets", "statefulsets", "cronjobs", "jobs"}
	}
	rules := match.get("resourceRules").resourceRules()
	r := rules[0]
	onlyPods := len(rules) == 1 && slices.Equal(slices.Concat(r.groups, r.versions, r.resources), []string{"", "v1", "pods"}) && r.names == nil
	narrowed := match.get("objectSelector").labelSelector() != nil || !match.get("excludeResourceRules").isEmpty()
	if !onlyPods || narrowed || names == nil || p.d.Type == v1beta1.TypeGenerate {
		return
	}
	for _, api := range workloads(listed, names) {
		p.d.Resources, p.d.targets.apis = append(p.d.Resources, api.Name), append(p.d.targets.apis, api)
	}
	p.d.derived = true
	p.readThroughPodViews()
}
