package convert

import (
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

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
		out.drafts = append(out.drafts, c.boundPolicy(d, policy.get("spec"), binding.only("apiVersion kind metadata spec").get("spec"))...)
	}
}

func (c *conversion) boundPolicy(d *draft, spec, binding node) (drafts []*draft) {
	const common = "paramKind matchConstraints matchConditions variables failurePolicy "
	const commonOfBinding = "policyName paramRef matchResources "
	if spec.kind() == "ValidatingAdmissionPolicy" {
		spec.only(common+"validations auditAnnotations").without("auditAnnotations", "a ModRule cannot add its own audit annotations")
		binding.only(commonOfBinding + "validationActions")
		d.Type, d.Action = v1beta1.TypeReject, binding.get("validationActions").required().validationAction()
	} else {
		spec.only(common+"mutations reinvocationPolicy").get("reinvocationPolicy").choice("Never", "IfNeeded")
		binding.only(commonOfBinding)
		d.Type = v1beta1.TypePatch
	}
	d.TargetNamespaceRegex, d.FailurePolicy = everywhere, spec.get("failurePolicy").failurePolicy()
	constraints, resources := spec.get("matchConstraints").only(matchFields), binding.get("matchResources").only(matchFields)
	c.coverResources(d, constraints)
	if rules := resources.get("resourceRules").resourceRules(); rules != nil {
		d.require(c.matchTest(d, resources, rules))
	}
	c.narrow(d, constraints)
	c.narrow(d, resources)

	p := &celPolicy{conversion: c, d: d}
	drafts = p.params(spec.get("paramKind"), binding.get("paramRef"))
	p.variables(spec.get("variables"))
	p.conditions(spec.get("matchConditions"))
	if d.Type == v1beta1.TypeReject {
		return append(p.validations(spec.get("validations"), ""), drafts...)
	}
	p.mutations(spec.get("mutations"))
	return slices.Insert(drafts, 0, d)
}

// params looks up the parameters. It returns a further rule if requests are to be denied while there are none.
func (p *celPolicy) params(kind, ref node) []*draft {
	if !kind.isSet() || !ref.isSet() {
		return nil
	}
	kind.only("apiVersion kind")
	ref.only("name namespace selector parameterNotFoundAction")
	d := p.d
	lookup := v1beta1.Ref{
		As: "parameters", APIVersion: kind.get("apiVersion").required().text(), Kind: kind.get("kind").required().text(),
		Name: ref.get("name").text(), Namespace: ref.get("namespace").text(),
	}
	api, _ := p.Kinds.Of(runtimeschema.FromAPIVersionAndKind(lookup.APIVersion, lookup.Kind))
	if lookup.Namespace == "" && api.Namespaced && !api.Guessed && !d.targets.allNamespaced() && !d.targets.others {
		ref.refuse("parameters in the namespace of the request are not converted for cluster-scoped resources")
	}
	found := v1beta1.Criterion{Select: "$.syntheticRefs.parameters"}
	byName := ref.oneOf("name", "selector") == "name"
	if selector := ref.get("selector").labelSelector(); selector != nil {
		lookup.Selector = rawJSON(documentOf(selector))
	}
	d.addRef(lookup)

	missing := d.clone()
	missing.name, missing.Type = d.name+"-needs-parameters", v1beta1.TypeReject
	missing.Match = append(missing.Match, v1beta1.Criterion{Select: "isEmpty(" + found.Select + ")"})
	missing.RejectMessage = escapeTemplate("the parameters of " + d.policy + " are missing: there is no such " + lookup.Kind)
	switch {
	case byName:
		d.Match, p.renames = append(d.Match, found), append(p.renames, "params", "refs.parameters")
	case d.Type == v1beta1.TypeReject:
		d.ForEach, p.renames = found.Select+"[*]", append(p.renames, "params", "item")
		d.Match = append(d.Match, v1beta1.Criterion{Select: "isNotEmpty(" + found.Select + ")"})
	default:
		ref.get("selector").refuse("a mutation is converted only if its parameters are named")
	}
	if ref.get("parameterNotFoundAction").choice("Allow", "Deny") == "Allow" || d.FailurePolicy == v1beta1.Ignore {
		return nil
	}
	if d.Type == v1beta1.TypePatch {
		missing.dropDelete()
	}
	return []*draft{missing}
}
