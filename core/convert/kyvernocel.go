package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/kube"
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
	c.coverResources(d, match)
	c.narrow(d, match)
	p.extendToWorkloads(match, spec.get("autogen"))
	p.variables(spec.get("variables"))
	p.conditions(spec.get("matchConditions"))
	out.drafts = []*draft{d}
	switch d.Type {
	case v1beta1.TypeReject:
		out.drafts = p.validations(spec.get("validations"), "")
	case v1beta1.TypePatch:
		spec.get("reinvocationPolicy").choice("Never", "IfNeeded")
		p.mutations(spec.get("mutations"))
	case v1beta1.TypeGenerate:
		p.generate(spec)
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

var (
	quotedText  = regexp.MustCompile(`^(?:"([^"\\]*)"|'([^'\\]*)')$`)
	objectPath  = regexp.MustCompile(`^object((?:\.\w+)+)$`)
	accountPart = regexp.MustCompile(`\bparseServiceAccount\(([\w.]+)\)\.(Namespace|Name)\b`)
	// imagePart finds the calls of Kyverno's image library that a function of ours can stand for.
	imagePart = regexp.MustCompile(`\bimage\(([\w.]+)\)\.(registry|repository|containsDigest)\(\)`)
)

// withoutKyvernoCalls replaces resource.Get and resource.List by lookups, and image by Dragnet's functions.
func (p *celPolicy) withoutKyvernoCalls(d *draft, at node, source string) string {
	for _, function := range []string{"resource.Get", "resource.List", "resource.get", "resource.list"} {
		source = cel.ReplaceCalls(source, function, func(args []string) string {
			return p.lookup(d, at, args, strings.EqualFold(function, "resource.List"))
		})
	}
	source = accountPart.ReplaceAllStringFunc(source, func(found string) string {
		groups := accountPart.FindStringSubmatch(found)
		return serviceAccountPart(cel.Name(groups[1]), groups[2]).String()
	})
	return imagePart.ReplaceAllStringFunc(source, func(found string) string {
		groups := imagePart.FindStringSubmatch(found)
		switch image := groups[1]; groups[2] {
		case "repository":
			return "imageRepository(" + image + ")"
		case "containsDigest":
			return `(imageDigest(` + image + `) != "")`
		default: // Kyverno gives Docker Hub its longer name here
			return `regexReplace(imageRegistry(` + image + `), r"^docker\.io$", "index.docker.io")`
		}
	})
}

func (p *celPolicy) lookup(d *draft, at node, args []string, isList bool) string {
	if isList && len(args) != 3 || !isList && len(args) != 4 {
		at.refuse("this form of resource.Get or resource.List is not converted")
	}
	for i, arg := range args {
		args[i] = p.argumentTemplate(d, at, strings.TrimSpace(arg))
	}
	api := p.lookupKind(at, args[0], args[1])
	if isList {
		return `{"items": refs.` + d.addRef(lookupOf(api, api.Name, args[2], "")) + "}"
	}
	return "refs." + d.addRef(lookupOf(api, strings.ToLower(api.Kind.Kind), args[2], args[3]))
}

// lookupOf takes an empty namespace for all.
func lookupOf(api kube.API, as, namespace, name string) v1beta1.Ref {
	ref := v1beta1.Ref{As: as, APIVersion: api.Kind.GroupVersion().String(), Kind: api.Kind.Kind, Name: name}
	if api.Namespaced && namespace != "{{ .Namespace }}" {
		ref.Namespace = cmp.Or(namespace, v1beta1.AllNamespaces)
	}
	return ref
}

// argumentTemplate returns a template for a constant, a field of the object, or a variable that is one of those.
func (p *celPolicy) argumentTemplate(d *draft, at node, arg string) string {
	for _, v := range slices.Backward(d.Variables) {
		if arg == "variables."+v.Name {
			arg = v.CEL
		}
	}
	switch text, path := quotedText.FindStringSubmatch(arg), objectPath.FindStringSubmatch(arg); {
	case text != nil:
		return escapeTemplate(text[1] + text[2])
	case arg == "request.namespace" || arg == "object.metadata.namespace":
		return "{{ .Namespace }}"
	case path != nil && !d.derived:
		return "{{ .Target" + path[1] + " }}"
	}
	at.refuse("a lookup is converted only if each argument is a constant or a field of the object, not %s", arg)
	return ""
}
