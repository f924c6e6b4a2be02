package convert

import (
	"cmp"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

// shippedLookups holds what Dragnet may watch as it is installed.
var shippedLookups = []string{
	"namespaces", "nodes", "priorityclasses.scheduling.k8s.io", "modrules.api.kubemod.io",
	"customresourcedefinitions.apiextensions.k8s.io", "apiservices.apiregistration.k8s.io",
}

// rights holds verbs by resource.
type rights map[kube.Resource]sets.Set[string]

func (r rights) add(resource kube.Resource, verbs ...string) {
	r[resource] = r[resource].Union(sets.New(verbs...))
}

// Roles returns the ClusterRoles that Dragnet needs for the lookups and the Generate rules of the policies.
func Roles(policies []*Policy) (roles []*doc.Value) {
	reading, generating, bound := rights{}, rights{}, map[string]sets.Set[string]{}
	for _, p := range policies {
		resourceOf := func(kind schema.GroupVersionKind) kube.Resource {
			api, served := p.kinds.Of(kind)
			if !served {
				api, _ = kube.BuiltIn().Of(kind)
			}
			return api.Resource
		}
		for i, r := range p.Rules {
			for _, lookup := range r.Lookups {
				reading.add(resourceOf(lookup.Kind), "list", "watch")
			}
			if r.Type != v1beta1.TypeGenerate {
				continue
			}
			for _, api := range r.Scope.StoredTargets(p.kinds) {
				reading.add(api.Resource, "list", "watch")
			}
			if p.drafts[i].targets.others {
				p.note("Dragnet also needs list and watch on the custom resources that the rule matches")
			}
			for _, entry := range r.Generate {
				generating.add(resourceOf(entry.Kind), "get", "list", "watch", "create", "patch", "delete")
				if kind := entry.Fixed("roleRef", "kind"); entry.Kind.Group == rbacv1.GroupName && kind != "" {
					bound[kind] = bound[kind].Union(sets.New(entry.Fixed("roleRef", "name")))
				} else if entry.Kind.Group == rbacv1.GroupName {
					generating.add(resourceOf(entry.Kind), "escalate")
				}
			}
		}
	}
	for resource := range reading {
		if !slices.Contains(shippedLookups, resource.String()) {
			roles = append(roles, role("read-"+resource.String(), resource, reading[resource], nil))
		}
	}
	for resource, verbs := range generating {
		roles = append(roles, role("generate-"+resource.String(), resource, verbs, nil))
	}
	for _, kind := range slices.Sorted(maps.Keys(bound)) {
		resource := kube.Resource{Group: rbacv1.GroupName, Name: kube.Plural(kind)}
		for _, name := range sets.List(bound[kind]) { // the name is empty if a template gives it
			only := slices.DeleteFunc([]string{name}, isEmptyText)
			roles = append(roles, role("bind-"+resource.Name+"-"+cmp.Or(name, "any"), resource, sets.New("bind"), only))
		}
	}
	slices.SortFunc(roles, func(a, b *doc.Value) int {
		return cmp.Compare(a.Get("metadata", "name").Text(), b.Get("metadata", "name").Text())
	})
	return roles
}

func isEmptyText(text string) bool { return text == "" }

// role is named for what it allows, so that those of several imports do not replace each other.
func role(name string, resource kube.Resource, verbs sets.Set[string], objects []string) *doc.Value {
	text := doc.NewString
	rule := rbacv1.PolicyRule{APIGroups: []string{resource.Group}, Resources: []string{resource.Name}, Verbs: sets.List(verbs)}
	rule.ResourceNames = objects
	metadata := doc.NewObject().With("name", text("dragnet-"+name)).With("labels", doc.NewObject().With(v1beta1.AggregateLabel, text("true")))
	return doc.NewObject().With("apiVersion", text(rbacv1.SchemeGroupVersion.String())).With("kind", text("ClusterRole")).
		With("metadata", metadata).With("rules", doc.NewList(sortedBy([]string{"apiGroups", "resources", "resourceNames"}, documentOf(rule))))
}
