package modrulehook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/controllers/catalog"
	"dragnet/controllers/generate"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// generateNeeds covers what a Generate rule reads, which it could copy anywhere, and what it writes.
func generateNeeds(r *rule.Rule, apis []kube.API, rules *store.Snapshot) (needs needList) {
	namespace, at := rightsNamespace(r, rules), field.NewPath("spec", "match")
	matched := slices.SortedFunc(maps.Values(generate.Matched(r, apis, rules)), func(a, b kube.API) int { return cmp.Compare(a.String(), b.String()) })
	for _, api := range matched {
		needs.add(right{verb: "list", resource: api.Resource, namespace: namespace}, at, "the rule reads every "+api.Kind.Kind)
	}
	needs.addUnserved(r, apis, right{verb: "list", namespace: namespace}, "read")

	for i := range r.Generate {
		entry, at := &r.Generate[i], field.NewPath("spec", "generate").Index(i)
		why := "the rule generates " + entry.Kind.Kind
		api, served := catalog.OfKind(apis, entry.Kind)
		if !served {
			api.Resource, why = kube.Resource{Group: entry.Kind.Group, Name: "*"}, why+", which the cluster does not serve"
		} else if !api.Namespaced && namespace != "" {
			needs.refuse(at, fmt.Sprintf("%s is cluster-scoped, and only a rule in the system namespace reaches beyond its own", entry.Kind.Kind))
			continue
		}
		for _, verb := range []string{"create", "patch", "delete"} {
			needs.add(right{verb: verb, resource: api.Resource, namespace: namespace}, at, why)
		}
		for _, granting := range grantingRights(api, namespace, entry.Fixed("roleRef", "kind"), entry.Fixed("roleRef", "name")) {
			needs.add(granting, at, why+", which could grant what only Dragnet may do")
		}
	}
	return needs
}
