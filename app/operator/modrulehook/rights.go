package modrulehook

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// Whoever writes a rule must not do through it what they may not do themselves. This file works out the rights that a
// rule uses.

var anything = kube.Resource{Group: "*", Name: "*"}

// neededRight is a right that a rule uses, the field that uses it, and how.
type neededRight struct {
	right
	at  *field.Path
	why string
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
	n := &neededRights{rule: r, served: served}
	for i := range r.Lookups {
		n.addLookup(&r.Lookups[i], field.NewPath("spec", "refs").Index(i))
	}
	if r.Verify != nil {
		n.addVerified()
	}
	at := field.NewPath("spec", "match")
	if r.Scope.Coverage >= rule.ListedResources {
		at = field.NewPath("spec", "resources")
	}
	if r.Type != v1beta1.TypeGenerate {
		n.addAdmitted(at)
		return n
	}
	// A Generate rule could copy what it reads to anywhere.
	for _, api := range r.Scope.StoredTargets(served) {
		n.add("list", api.Resource, at, "the rule reads every "+api.Kind.Kind)
	}
	n.addUnserved("list", at, "read")
	for i := range r.Generate {
		n.addGenerated(&r.Generate[i], field.NewPath("spec", "generate").Index(i))
	}
	return n
}

func (n *neededRights) add(verb string, resource kube.Resource, at *field.Path, why string) {
	n.addRight(right{verb: verb, resource: resource, namespace: n.rule.Scope.ConfinedTo()}, at, why)
}

func (n *neededRights) addRight(wanted right, at *field.Path, why string) {
	if !slices.ContainsFunc(n.rights, func(other neededRight) bool { return other.right == wanted }) {
		n.rights = append(n.rights, neededRight{wanted, at, why})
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
	wanted := right{verb: "list", resource: api.Resource}
	if lookup.Name != nil {
		wanted.verb = "get"
	}
	if api.Namespaced {
		wanted.namespace = lookup.Within
	}
	n.addRight(wanted, at, "the rule looks up "+name)
}

// addVerified covers what a Verify rule does besides rejecting.
func (n *neededRights) addVerified() {
	at := field.NewPath("spec", "verify")
	n.add("update", kube.Pods, at, "the rule pins the images of Pods")
	for i, name := range n.rule.Verify.Trust.PullSecrets {
		n.addRight(right{"get", kube.Secrets, n.rule.Namespace, name}, at.Child("pullSecrets").Index(i), "the rule logs in with this Secret")
	}
}

// addAdmitted covers the objects that a Patch, Reject or Verify rule runs on.
func (n *neededRights) addAdmitted(at *field.Path) {
	r, patches := n.rule, n.rule.Type == v1beta1.TypePatch
	grants := slices.ContainsFunc([]string{"rules", "aggregationRule", "subjects", "roleRef"}, func(key string) bool {
		return r.Facts.MayWrite(key)
	})
	for _, api := range n.served.All() {
		if api.Resource != kube.Secrets && !patches || rule.NeverSent(api) || !r.Scope.Reaches(api) || !r.Scope.MatchesAPI(api) {
			continue
		}
		if api.Resource == kube.Secrets {
			n.add("get", api.Resource, at, "the rule can match Secrets")
		}
		if patches {
			n.add("update", api.Resource, at, "the rule can patch "+api.String())
		}
		if grants {
			n.addGranting(api, "", "", at, "the rule can change what "+api.String()+" grant")
		}
	}
	if patches {
		n.addUnserved("update", at, "patch")
	}
}

// addUnserved covers what the rule may match once a CRD is installed. does is what the rule would do to it.
func (n *neededRights) addUnserved(verb string, at *field.Path, does string) {
	scope := &n.rule.Scope
	unserved := sets.New(scope.Unserved(nil)...)
	for _, api := range n.served.All() {
		unserved.Delete(api.Kind.Kind, api.String())
	}
	for _, resource := range scope.Resources {
		if unserved.Has(resource.String()) {
			n.add(verb, resource, at, fmt.Sprintf("the rule can %s %s", does, resource))
		}
	}
	if scope.IsOpen() {
		n.add(verb, anything, at, fmt.Sprintf("the rule does not spell out its kinds, so it can %s any that is installed later", does))
	} else if scope.Resources == nil && len(unserved) > 0 {
		n.add(verb, anything, at,
			fmt.Sprintf("the cluster does not serve %q, which without spec.resources may come to be any resource", sets.List(unserved)))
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
		n.addRight(right{"bind", kube.Resource{Group: api.Group, Name: kube.Plural(kind)}, n.rule.Scope.ConfinedTo(), roleName}, at, why)
	}
}
