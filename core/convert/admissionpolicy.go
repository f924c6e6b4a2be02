package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
)

// checkBinding refuses a binding whose policy is missing. Any other is converted with its policy.
func (c *conversion) checkBinding(binding node, _ *Policy) {
	name := binding.get("spec", "policyName").required()
	named := func(policy *doc.Value) bool { return policy.Get("metadata", "name").Text() == name.text() }
	if c.find(admissionGroup, strings.TrimSuffix(binding.kind(), "Binding"), named) == nil {
		name.refuse("the policy %q was not given", name.text())
	}
}

// admissionPolicy converts a ValidatingAdmissionPolicy or a MutatingAdmissionPolicy, once for each binding.
func (c *conversion) admissionPolicy(policy node, out *Policy) {
	bindings := c.find(admissionGroup, policy.kind()+"Binding", func(binding *doc.Value) bool {
		return binding.Get("spec", "policyName").Text() == policy.name()
	})
	if bindings == nil {
		policy.refuse("no binding was given, and without one the policy does nothing")
	}
	for _, binding := range bindings {
		d := &draft{at: policy.get("spec"), name: policy.name(), policy: policy.name()}
		if len(bindings) > 1 {
			d.name = binding.name()
		}
		bindingSpec := binding.only("apiVersion kind metadata spec").get("spec")
		out.drafts = append(out.drafts, c.boundPolicy(d, policy.get("spec"), bindingSpec, out)...)
	}
}

func (c *conversion) boundPolicy(d *draft, spec, binding node, out *Policy) (drafts []*draft) {
	const common = "paramKind matchConstraints matchConditions variables failurePolicy "
	const commonOfBinding = "policyName paramRef matchResources "
	if spec.kind() == "ValidatingAdmissionPolicy" {
		spec.only(common+"validations auditAnnotations").without("auditAnnotations", "a ModRule cannot add its own audit annotations")
		binding.only(commonOfBinding + "validationActions")
		d.Type, d.Action = v1beta1.TypeReject, binding.get("validationActions").required().validationAction()
	} else {
		spec.only(common + "mutations reinvocationPolicy")
		binding.only(commonOfBinding)
		d.Type = v1beta1.TypePatch
	}
	d.TargetNamespaceRegex, d.FailurePolicy = everywhere, spec.get("failurePolicy").failurePolicy()
	constraints, resources := spec.get("matchConstraints").only(matchFields), binding.get("matchResources").only(matchFields)
	c.coverResources(d, constraints, out)
	if rules := resources.get("resourceRules").resourceRules(); rules != nil {
		d.require(c.matchTest(d, resources, rules))
	}
	c.narrow(d, constraints)
	c.narrow(d, resources)

	p := &celPolicy{conversion: c, d: d}
	drafts = p.params(spec.get("paramKind"), binding.get("paramRef"))
	for _, missing := range drafts {
		if missing.Action == v1beta1.Warn || missing.Action == v1beta1.Audit {
			missing.Action = v1beta1.Enforce
			out.note("as the API server does, the last rule denies while the parameters are missing, whatever validationActions says")
		}
	}
	p.variables(spec.get("variables"))
	p.conditions(spec.get("matchConditions"))
	if d.Type == v1beta1.TypeReject {
		return append(p.validations(spec.get("validations"), ""), drafts...)
	}
	p.mutations(spec, out)
	p.checkRepeatable(spec, out)
	return slices.Insert(drafts, 0, d)
}
