package convert

import (
	"slices"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

func templateKind(template *doc.Value) string {
	return template.Get("spec", "crd", "spec", "names", "kind").Text()
}

// checkTemplate refuses a template in Rego that came without constraints, so that it does not pass for converted.
func (c *conversion) checkTemplate(template node, _ *Policy) {
	if c.find(constraintGroup, templateKind(template.value), func(*doc.Value) bool { return true }) == nil {
		celSource(template, template.get("spec", "targets"))
	}
}

// celSource returns the CEL of a template. If it has only Rego, that is reported at the node.
func celSource(template, at node) node {
	spec := template.get("spec").only("crd targets")
	for _, target := range spec.get("targets").items() {
		target.only("target rego libs code operations").get("target").choice("admission.k8s.gatekeeper.sh")
		for _, code := range target.get("code").items() {
			if code.only("engine source").get("engine").choice("K8sNativeValidation", "Rego") == "K8sNativeValidation" {
				return code.get("source").only("validations variables matchCondition matchConditions failurePolicy generateVAP")
			}
		}
	}
	if rules := libraryRulesFor(templateKind(template.value)); rules != "" {
		at.refuse("the template has only Rego, which is not converted; in Dragnet's library, see %s", rules)
	}
	at.refuse("the template has only Rego, which is not converted")
	return node{}
}

func (c *conversion) constraint(constraint node, out *Policy) {
	templates := c.find(templateGroup, "ConstraintTemplate", func(t *doc.Value) bool { return templateKind(t) == constraint.kind() })
	if templates == nil {
		constraint.get("kind").refuse("the ConstraintTemplate of this kind was not given")
	}
	template := templates[0]
	source := celSource(template, constraint.get("kind"))
	if out.Comment == nil {
		out.describe(template)
	}
	spec := constraint.get("spec").only("match parameters enforcementAction scopedEnforcementActions")
	d := &draft{at: spec, name: constraint.name(), policy: constraint.name()}
	d.Type, d.Action, d.FailurePolicy = v1beta1.TypeReject, enforcementAction(spec), source.get("failurePolicy").failurePolicy()
	match := spec.get("match")
	c.coverKinds(d, gatekeeperKinds(match.get("kinds")))
	// Gatekeeper's webhook gets no DELETE unless it is installed to.
	if operations := template.get("spec", "targets").items()[0].get("operations"); !operations.isEmpty() {
		d.setOperations(operations.operations())
		d.dropDelete()
	}
	d.gatekeeperMatch(match)
	schema := template.value.Get("spec", "crd", "spec", "validation", "openAPIV3Schema")
	if parameters := spec.get("parameters"); parameters.isSet() {
		d.Params = rawJSON(withDefaults(parameters.value, schema))
	}
	// To the template, params is the whole constraint.
	p := &celPolicy{conversion: c, d: d}
	p.renames = []string{"variables.anyObject", "object", "variables.params", "params", "params", "variables.constraint"}
	d.addVariable("constraint", cel.Literal(constraint.value.Without("status").With("metadata", doc.NewObject().
		With("name", doc.NewString(constraint.name())))).Lines(celWidth))
	p.variables(source.get("variables"))
	p.conditions(source.get("matchCondition"))
	p.conditions(source.get("matchConditions"))
	out.drafts = p.validations(source.get("validations"), "")
	if d.Action == v1beta1.Enforce && d.FailurePolicy != v1beta1.Ignore {
		out.note("the rule fails closed, also while Dragnet is down, where Gatekeeper's webhook usually fails open")
	}
}

// withDefaults fills in the defaults of an OpenAPI schema.
func withDefaults(v, schema *doc.Value) *doc.Value {
	if !v.IsContainer() {
		return v
	}
	members := slices.Clone(v.Members())
	for _, property := range schema.Get("properties").Members() {
		if value := property.Value.Get("default"); value != nil && v.Kind() == doc.Object && v.Get(property.Key) == nil {
			members = append(members, doc.Member{Key: property.Key, Value: value})
		}
	}
	for i, m := range members {
		members[i].Value = withDefaults(m.Value, schema.Get("properties", m.Key))
		if v.Kind() == doc.List {
			members[i].Value = withDefaults(m.Value, schema.Get("items"))
		}
	}
	return doc.Container(v.Kind(), members)
}

func enforcementAction(spec node) v1beta1.Action {
	actions := []string{spec.get("enforcementAction").choice("deny", "warn", "dryrun", "scoped")}
	if actions[0] == "scoped" {
		actions = []string{"dryrun"} // what is left if no action is for admission
		for _, scoped := range spec.get("scopedEnforcementActions").required().items() {
			action := scoped.only("action enforcementPoints").get("action").required().choice("deny", "warn", "dryrun")
			for _, point := range scoped.get("enforcementPoints").items() {
				if slices.Contains([]string{"*", "validation.gatekeeper.sh", "vap.k8s.io"}, point.only("name").get("name").text()) {
					actions = append(actions, action)
				}
			}
		}
	}
	switch {
	case slices.Contains(actions, "deny") || actions[0] == "":
		return v1beta1.Enforce
	case slices.Contains(actions, "warn"):
		return v1beta1.Warn
	}
	return v1beta1.Audit
}

// orAll returns a list in which none stands for all.
func orAll(list node) []string {
	if list.isEmpty() {
		return []string{"*"}
	}
	return list.texts()
}

func gatekeeperKinds(list node) (filters []kindFilter) {
	for _, entry := range list.items() {
		entry.only("apiGroups kinds")
		for _, group := range orAll(entry.get("apiGroups")) {
			for _, kind := range orAll(entry.get("kinds")) {
				filters = append(filters, kindFilter{group: group, version: "*", kind: kind})
			}
		}
	}
	if filters == nil {
		return []kindFilter{{group: "*", version: "*", kind: "*"}}
	}
	return filters
}

// gatekeeperMatch applies all of match but its kinds. Cluster-scoped objects pass the tests on namespaces.
func (d *draft) gatekeeperMatch(match node) {
	match.only("kinds scope namespaces excludedNamespaces labelSelector namespaceSelector name source")
	match.get("source").choice("All", "Original")
	d.TargetNamespaceRegex = everywhere
	namespaces := match.get("namespaces").texts()
	switch scope := match.get("scope").choice("*", "Cluster", "Namespaced"); {
	case scope == "Cluster":
		d.TargetNamespaceRegex = "^$"
	case namespaces != nil && (scope == "Namespaced" || d.targets.allNamespaced()):
		d.TargetNamespaceRegex = regexOf(namespaces)
		if scope == "Namespaced" && slices.Contains(namespaces, "*") {
			d.TargetNamespaceRegex = ".+"
		}
		namespaces = nil
	case scope == "Namespaced":
		d.TargetNamespaceRegex = ".+"
	}
	if namespaces != nil {
		d.require(cel.Or(d.targets.isOutsideNamespaces(), matchesGlobs(d.targets.namespaceName(), namespaces...)))
	}
	excluded := match.get("excludedNamespaces").texts()
	if at := slices.Index(excluded, "*"); at >= 0 {
		excluded[at] = "?*"
	}
	d.excludeNamespaces(excluded)
	d.selectNamespaces(match.get("namespaceSelector").labelSelector())
	if name := match.get("name").text(); name != "" {
		d.require(matchesGlobs(d.objectName(name), name))
	}
	if selector := match.get("labelSelector").labelSelector(); d.Type == v1beta1.TypePatch {
		d.require(selects(selector, metadataOf(d.object(), "labels")))
	} else {
		d.selectObjects(selector)
	}
}
