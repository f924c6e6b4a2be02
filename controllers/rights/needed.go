package rights

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

var anything = kube.Resource{Group: "*", Name: "*"}

// neededRight is a right that a rule uses, the field that uses it, and how.
type neededRight struct {
	Right
	at  *field.Path
	why string
	// undecided says that lacking it is ErrNotServed.
	undecided bool
}

// neededRights has each right once. Its refusals are for what no right allows.
type neededRights struct {
	rule     *rule.Rule
	served   *kube.Kinds
	rights   []neededRight
	refusals field.ErrorList
}

// rightsOf needs those of a system rule in the whole cluster, as its namespaces include future ones.
func rightsOf(r *rule.Rule, served *kube.Kinds) *neededRights {
	n := ongoingRightsOf(r, served)
	if r.Type != v1beta1.TypeGenerate {
		n.addAdmitted(scopeField(r))
	}
	return n
}

func scopeField(r *rule.Rule) *field.Path {
	if r.Scope.Coverage >= rule.ListedResources {
		return field.NewPath("spec", "resources")
	}
	return field.NewPath("spec", "match")
}

// DependsOnAuthor reports whether a rule stops when its author loses a right: it is a namespace's rule that reads or writes
// other objects than that of a request.
func DependsOnAuthor(r *rule.Rule) bool {
	return !r.Scope.System && (len(r.Lookups) > 0 || r.Facts.NodeDetails || r.Type == v1beta1.TypeGenerate)
}

// ongoingRightsOf returns those with which Dragnet reads and writes for the author.
func ongoingRightsOf(r *rule.Rule, served *kube.Kinds) *neededRights {
	n := &neededRights{rule: r, served: served}
	for i := range r.Lookups {
		n.addLookup(&r.Lookups[i], field.NewPath("spec", "refs").Index(i))
	}
	if r.Facts.NodeDetails && slices.ContainsFunc(served.All(), n.matchesPod) {
		n.addRight(Right{Verb: "get", Resource: kube.Nodes}, field.NewPath("spec"),
			"the rule can read more of $.syntheticRefs.node than metadata.name and metadata.labels")
	}
	if r.Type != v1beta1.TypeGenerate {
		return n
	}
	at := scopeField(r)
	// A Generate rule could copy what it reads to anywhere.
	for _, api := range r.Scope.StoredTargets(served) {
		n.add("list", api.Resource, at, "the rule reads every "+api.Kind.Kind)
	}
	n.addUnserved(func(kube.Resource) []string { return []string{"list"} }, at, "read")
	for i := range r.Generate {
		n.addGenerated(&r.Generate[i], field.NewPath("spec", "generate").Index(i))
	}
	return n
}

// matchesPod goes by the kind, as the requests for several subresources have a Pod, and so a node.
func (n *neededRights) matchesPod(api kube.API) bool {
	return api.Kind.GroupKind() == kube.PodKind && n.rule.Scope.MatchesAPI(api)
}

func (n *neededRights) add(verb string, resource kube.Resource, at *field.Path, why string) {
	n.addRight(Right{Verb: verb, Resource: resource, Namespace: n.rule.Scope.ConfinedTo()}, at, why)
}

func (n *neededRights) addRight(wanted Right, at *field.Path, why string) {
	if !slices.ContainsFunc(n.rights, func(other neededRight) bool { return other.Right == wanted }) {
		n.rights = append(n.rights, neededRight{Right: wanted, at: at, why: why})
	}
}

// resolve stands in for a kind that is not served: it may come to have any plural, and either scope.
func (n *neededRights) resolve(kind schema.GroupVersionKind) (api kube.API, name string) {
	if api, served := n.served.Of(kind); served {
		return api, kind.Kind
	}
	return kube.API{Group: kind.Group, Name: "*"}, kind.Kind + ", which the cluster does not serve"
}

func (n *neededRights) addLookup(lookup *rule.Lookup, at *field.Path) {
	api, name := n.resolve(lookup.Kind)
	wanted := Right{Verb: "list", Resource: api.Resource}
	if lookup.Name != nil {
		wanted.Verb = "get"
	}
	if api.Namespaced {
		wanted.Namespace = lookup.Within
	}
	n.addRight(wanted, at, "the rule looks up "+name)
}

// addVerified covers what a Verify rule does besides rejecting.
func (n *neededRights) addVerified() {
	at := field.NewPath("spec", "verify")
	n.add("update", kube.Pods, at, "the rule pins the images of Pods")
	for i, name := range n.rule.Verify.Trust.PullSecrets {
		wanted := Right{Verb: "get", Resource: kube.Secrets, Namespace: n.rule.Namespace, Name: name}
		n.addRight(wanted, at.Child("pullSecrets").Index(i), "the rule logs in with this Secret")
	}
}

// addAdmitted covers the objects that a Patch, Reject or Verify rule runs on.
func (n *neededRights) addAdmitted(at *field.Path) {
	r := n.rule
	if r.Verify != nil {
		n.addVerified()
	}
	grants := slices.ContainsFunc([]string{"rules", "aggregationRule", "subjects", "roleRef"}, func(key string) bool {
		return r.Facts.MayWrite(key)
	})
	does := strings.ToLower(string(r.Type))
	for _, api := range n.served.All() {
		if rule.NeverSent(api) || !r.Scope.Reaches(api) || !r.Scope.MatchesAPI(api) {
			continue
		}
		if api.Resource == kube.Secrets {
			n.add("get", api.Resource, at, "the rule can match Secrets")
		}
		// A subresource that the rule does not list is only another way to write the resource itself.
		if api.Subresource != "" && !slices.Contains(r.Scope.Resources, api.Resource) {
			continue
		}
		for _, verb := range n.verbsOn(api.Resource) {
			n.add(verb, api.Resource, at, "the rule can "+does+" "+api.String())
		}
		if grants {
			n.addGranting(api, "", "", at, "the rule can change what "+api.String()+" grant")
		}
	}
	n.addUnserved(n.verbsOn, at, does)
}

// createdSubresources are those that RBAC grants by the verb create.
var createdSubresources = []string{"attach", "binding", "eviction", "exec", "portforward", "proxy", "token"}

// verbsOn returns what the author must be allowed to do to a resource that a Patch or Reject rule covers.
func (n *neededRights) verbsOn(resource kube.Resource) (verbs []string) {
	scope := &n.rule.Scope
	if slices.Contains(createdSubresources, resource.Subresource) {
		return []string{"create"}
	}
	rejectsDelete := n.rule.Type != v1beta1.TypePatch && scope.RunsOn(v1beta1.Delete)
	if !rejectsDelete || len(scope.Operations) > 1 {
		verbs = append(verbs, "update")
	}
	if rejectsDelete {
		verbs = append(verbs, "delete")
	}
	return verbs
}

// addUnserved covers what the rule may match once a CRD is installed. does is what the rule would do to it.
func (n *neededRights) addUnserved(verbsOn func(kube.Resource) []string, at *field.Path, does string) {
	scope := &n.rule.Scope
	add := func(resource kube.Resource, why string) {
		for _, verb := range verbsOn(resource) {
			n.add(verb, resource, at, why)
		}
	}
	unserved := sets.New(scope.Unserved(nil)...)
	for _, api := range n.served.All() {
		unserved.Delete(api.Kind.Kind, api.String())
	}
	for _, resource := range scope.Resources {
		if unserved.Has(resource.String()) {
			add(resource, fmt.Sprintf("the rule can %s %s", does, resource))
		}
	}
	if scope.IsOpen() {
		add(anything, fmt.Sprintf("the rule does not spell out its kinds, so it can %s any that is installed later", does))
	} else if scope.Resources == nil && len(unserved) > 0 {
		add(anything, fmt.Sprintf("the cluster does not serve %q, which without spec.resources may come to be any resource", sets.List(unserved)))
	}
}

func (n *neededRights) addGenerated(entry *rule.Entry, at *field.Path) {
	api, name := n.resolve(entry.Kind)
	if api.Name != "*" && !api.Namespaced && !n.rule.Scope.System {
		n.refusals = append(n.refusals,
			field.Forbidden(at, name+" is cluster-scoped, and only a rule in the system namespace reaches beyond its own"))
	}
	for _, verb := range []string{"create", "patch", "delete"} {
		n.add(verb, api.Resource, at, "the rule generates "+name)
	}
	why := "the rule generates " + name + ", which could grant what only Dragnet may do"
	n.addGranting(api, entry.Fixed("roleRef", "kind"), entry.Fixed("roleRef", "name"), at, why)
}

// addGranting stands in for the API server's check against escalation, which sees whoever sends the request and
// not the rule's author. roleKind and roleName are what a binding refers to, where that is known.
func (n *neededRights) addGranting(api kube.API, roleKind, roleName string, at *field.Path, why string) {
	kinds := []string{"ClusterRole", "Role"}
	switch {
	case api.Group != rbacv1.GroupName:
		return
	case slices.Contains(kinds, api.Kind.Kind):
		n.add("escalate", api.Resource, at, why)
		return
	case slices.Contains(kinds, roleKind):
		kinds = []string{roleKind}
	}
	for _, kind := range kinds {
		n.addRight(Right{"bind", kube.Resource{Group: api.Group, Name: kube.Plural(kind)}, n.rule.Scope.ConfinedTo(), roleName}, at, why)
	}
}
