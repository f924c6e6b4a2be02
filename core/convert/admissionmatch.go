package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/kube"
)

// resourceRule is an entry of resourceRules, in Kubernetes' own policies and in Kyverno's CEL policies.
type resourceRule struct {
	at                                 node
	groups, versions, resources, names []string
	operations                         []v1beta1.Operation
	scope                              string
}

func (n node) resourceRules() (rules []resourceRule) {
	for _, item := range n.items() {
		item.only("apiGroups apiVersions resources resourceNames operations scope")
		r := resourceRule{
			at: item, groups: item.get("apiGroups").required().texts(), versions: item.get("apiVersions").required().texts(),
			resources: item.get("resources").required().texts(), names: item.get("resourceNames").texts(),
			operations: item.get("operations").required().operations(), scope: item.get("scope").choice("Cluster", "Namespaced", "*"),
		}
		rules = append(rules, r)
	}
	return rules
}

func listed(list []string, value string) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}

// covered returns the resources that the rule names and that can exist. One that is not known has no Kind.
func (c *conversion) covered(r resourceRule) (apis []kube.API) {
	for _, written := range r.resources {
		name, subresource, _ := strings.Cut(written, "/")
		if subresource == "*" || name == "*" && subresource != "" {
			r.at.get("resources").refuse("%q is not converted: name each subresource with its resource", written)
		}
		for _, group := range r.groups {
			known := slices.DeleteFunc(slices.Clone(c.Kinds.All()), func(api kube.API) bool {
				return api.Name != name || api.Subresource != "" || group != "*" && api.Group != group
			})
			// A group without a dot is built in, and has only the resources that are known.
			if len(known) == 0 && (name == "*" || group == "*" || strings.Contains(group, ".") && !isBuiltInElsewhere(group, name)) {
				apis = append(apis, kube.API{Group: group, Name: name, Subresource: subresource})
			}
			for _, api := range known {
				api.Subresource = subresource
				if listed(r.versions, api.Version) {
					apis = append(apis, api)
				}
			}
		}
	}
	return apis
}

// isBuiltInElsewhere recognises the pairs that a rule with several groups and resources names by the way, such as
// networking.k8s.io and pods.
func isBuiltInElsewhere(group, resource string) bool {
	all := kube.BuiltIn().All()
	return slices.ContainsFunc(all, func(api kube.API) bool { return api.Group == group }) &&
		slices.ContainsFunc(all, func(api kube.API) bool { return api.Name == resource })
}

func isWildcard(api kube.API) bool { return api.Name == "*" || api.Group == "*" }

// coverResources makes the rule cover the resourceRules of a policy.
func (c *conversion) coverResources(d *draft, match node, out *Policy) {
	rules := match.get("resourceRules").required().resourceRules()
	var operations []v1beta1.Operation
	var apis []kube.API
	for _, r := range rules {
		operations, apis = append(operations, r.operations...), append(apis, c.covered(r)...)
	}
	if apis == nil {
		match.get("resourceRules").refuse("Kubernetes serves none of these resources in these groups and versions")
	}
	for _, api := range apis {
		d.targets.others = d.targets.others || api.Kind.Kind == ""
		d.targets.all = d.targets.all || api.Name == "*" && (api.Group == "*" || api.Group == "")
		if api.Kind.Kind != "" {
			d.targets.apis = append(d.targets.apis, api)
		}
		switch {
		case isWildcard(api) && api.Subresource != "":
			match.get("resourceRules").refuse("a subresource of a custom resource needs its API group")
		case isWildcard(api):
			d.Resources = append(d.Resources, v1beta1.AllResources)
		case api.Subresource != "" || !slices.ContainsFunc(apis, func(other kube.API) bool { return other.Name == "*" }):
			d.Resources = append(d.Resources, api.String())
		}
	}
	d.Resources = distinct(d.Resources)
	d.setOperations(operations)
	exact := match.get("matchPolicy").choice("Exact", "Equivalent") == "Exact"
	c.pinVersions(d, match, exact)
	isUnknown := func(api kube.API) bool { return api.Kind.Kind == "" }
	namesVersion := func(r resourceRule) bool {
		return !listed(r.versions, "*") && slices.ContainsFunc(c.covered(r), isUnknown)
	}
	if !exact && slices.ContainsFunc(rules, namesVersion) {
		out.note("the rule sees a custom resource in the version that the client wrote: if it has several, import its CRD along with the policy")
	}
	if groups := groupsOf(apis); slices.Contains(d.Resources, v1beta1.AllResources) && !slices.Contains(groups, "*/*") {
		d.Match = append(d.Match, criterionOn("$.apiVersion", groups...))
	}
	d.require(c.resourceTest(d, rules, exact, apis))
}

// groupsOf returns globs for the apiVersions of some resources.
func groupsOf(apis []kube.API) (globs []string) {
	for _, api := range apis {
		globs = append(globs, strings.Replace("^"+api.Group+"/*", "^/*", "^v1", 1)[1:])
	}
	return distinct(globs)
}

// pinVersions has the API server convert a kind with several versions to those that the policy is written for. That takes criteria
// on the kind, in the place of resources.
func (c *conversion) pinVersions(d *draft, match node, exact bool) {
	pinned := slices.ContainsFunc(d.targets.apis, func(api kube.API) bool {
		return api.Subresource == "" && slices.ContainsFunc(c.Kinds.Versions(api.Kind.GroupKind()), func(other kube.API) bool {
			return !slices.Contains(d.targets.apis, other)
		})
	})
	if !pinned || exact {
		return
	}
	filters := mapped(d.targets.apis, func(api kube.API) kindFilter {
		return kindFilter{api.Group, api.Version, api.Kind.Kind, api.Subresource}
	})
	if d.targets.others || slices.ContainsFunc(filters, func(f kindFilter) bool { return f.subresource != "" }) {
		match.get("resourceRules").refuse("one version of a kind that has several is converted only beside other built-in kinds")
	}
	d.Resources, d.targets = nil, targets{}
	c.coverKinds(d, filters)
}

// resourceTest tests whether a request, which is for one of the resources in covered, is for what any of the rules names.
func (c *conversion) resourceTest(d *draft, rules []resourceRule, exact bool, covered []kube.API) cel.Expr {
	var tests, conditions []cel.Expr
	var named []kube.API
	for _, r := range rules {
		condition := r.condition(d, exact)
		tests, conditions = append(tests, cel.And(r.typeTest(), r.subresourceTest(covered), condition)), append(conditions, condition)
		named = append(named, c.coveredOf(r, covered)...)
	}
	// Mostly the rules differ only in their resources, and name all that are covered.
	alike := every(conditions, func(e cel.Expr) bool { return e.Is(conditions[0]) })
	if alike && every(covered, func(api kube.API) bool { return slices.Contains(named, api) }) {
		return conditions[0]
	}
	return cel.Or(tests...)
}

// coveredOf returns the resources of which the rule names every request that Dragnet is sent.
func (c *conversion) coveredOf(r resourceRule, apis []kube.API) []kube.API {
	return slices.DeleteFunc(slices.Clone(apis), func(api kube.API) bool {
		name := strings.TrimSuffix(api.Name+"/"+api.Subresource, "/")
		named := slices.Contains(r.resources, name) || api.Subresource == "" && slices.Contains(r.resources, "*")
		return !named || !listed(r.groups, api.Group) || api.Name != "*" && slices.ContainsFunc(apis, isWildcard)
	})
}

func (r resourceRule) typeTest() cel.Expr {
	name := cel.Name("request.resource.resource")
	var whole []string
	var tests []cel.Expr
	for _, written := range r.resources {
		if resource, subresource, found := strings.Cut(written, "/"); found {
			tests = append(tests, cel.And(matchesGlobs(name, resource), matchesGlobs(cel.Name("request.subResource"), subresource)))
		} else {
			whole = append(whole, written)
		}
	}
	return cel.And(matchesGlobs(cel.Name("request.resource.group"), r.groups...), cel.Or(append(tests, matchesGlobs(name, whole...))...))
}

// subresourceTest is false for the covered subresources of which the rule names only the resource.
func (r resourceRule) subresourceTest(covered []kube.API) cel.Expr {
	var others []cel.Expr
	for _, api := range distinct(covered) {
		if api.Subresource != "" && listed(r.resources, api.Name) && !slices.Contains(r.resources, api.Name+"/"+api.Subresource) {
			isResource := matchesGlobs(cel.Name("request.resource.resource"), api.Name)
			others = append(others, cel.And(isResource, matchesGlobs(cel.Name("request.subResource"), api.Subresource)))
		}
	}
	return cel.Not(cel.Or(others...))
}

// condition is what the rule asks besides the resource.
func (r resourceRule) condition(d *draft, exact bool) cel.Expr {
	tests := []cel.Expr{d.operationTest(r.operations)}
	if len(r.names) > 0 {
		tests = append(tests, isOneOf(requestName, r.names...))
	}
	if exact {
		tests = append(tests, matchesGlobs(cel.Name("request.resource.version"), r.versions...))
	}
	switch {
	case r.scope == "Cluster" && !d.targets.allClusterScoped():
		tests = append(tests, cel.Compare(requestNamespace, "==", cel.Text("")))
	case r.scope == "Namespaced" && !d.targets.allNamespaced():
		tests = append(tests, cel.Compare(requestNamespace, "!=", cel.Text("")))
	}
	return cel.And(tests...)
}

const matchFields = "resourceRules excludeResourceRules namespaceSelector objectSelector matchPolicy"

// narrow applies all of a policy's matchConstraints, or of a binding's matchResources, but for resourceRules.
func (c *conversion) narrow(d *draft, match node) {
	d.selectNamespaces(match.get("namespaceSelector").labelSelector())
	if excluded := match.get("excludeResourceRules").resourceRules(); excluded != nil {
		d.require(cel.Not(c.matchTest(d, match, excluded)))
	}
	d.selectObjects(match.get("objectSelector").labelSelector())
}

// matchTest is resourceTest for further rules on what the draft covers.
func (c *conversion) matchTest(d *draft, match node, rules []resourceRule) cel.Expr {
	covered := d.targets.apis
	if d.targets.others {
		covered = append(slices.Clone(covered), kube.API{Group: "*", Name: "*"})
	}
	return c.resourceTest(d, rules, match.get("matchPolicy").choice("Exact", "Equivalent") == "Exact", covered)
}
