package lint

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"dragnet/api/v1beta1"
	"dragnet/core/kube/schema"
)

// unseen holds the kinds that reach no rule in a cluster.
var unseen = sync.OnceValue(func() []*kind {
	kinds := []*kind{newKind(v1beta1.GroupVersion.String(), v1beta1.Kind), newKind("v1", "ComponentStatus"), newKind("v1", "List")}
	for _, name := range []string{"SelfSubjectReview", "TokenReview"} {
		kinds = append(kinds, newKind("authentication.k8s.io/v1", name))
	}
	for _, name := range []string{"LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"} {
		kinds = append(kinds, newKind("authorization.k8s.io/v1", name))
	}
	for _, k := range builtIn() {
		if neverSent(k.resource.Group) {
			kinds = append(kinds, k)
		}
		if schema.IsBuiltIn(k.apiVersion, k.name+"List") {
			kinds = append(kinds, newKind(k.apiVersion, k.name+"List"))
		}
	}
	return kinds
})

var unseenKind = Check{
	ID:      "unseen-kind",
	Summary: "The rule names a kind that never reaches it in a cluster.",
	Hint:    "control who may write it with RBAC instead",
	run: func(p *pass) {
		if p.Type == v1beta1.TypeGenerate {
			return // it watches stored objects, and needs no webhook
		}
		for i, stated := range p.Scope.Resources {
			if neverSent(stated.Group) || stated.Group == "" && slices.ContainsFunc(unseen(), func(k *kind) bool { return k.resource.Name == stated.Name }) {
				p.warn(site{field: fmt.Sprintf("spec.resources[%d]", i)}, "", "in a cluster, requests for %s never reach a rule", stated)
			}
		}
		namesKinds := required(p.Rule, "kind") != nil
		p.eachRequired("apiVersion", func(at site, apiVersion string) {
			if group, _, _ := strings.Cut(apiVersion, "/"); neverSent(group) && !namesKinds {
				p.warn(at, "", "in a cluster, requests for the group %s never reach a rule", group)
			}
		})
		p.eachRequired("kind", func(at site, name string) {
			i := slices.IndexFunc(unseen(), func(k *kind) bool { return k.name == name })
			if i < 0 || !p.admitsGroup(unseen()[i].resource.Group) {
				return
			}
			hint := ""
			if strings.HasSuffix(name, "List") {
				hint = "the items of a list are sent one by one, so name their kind"
			}
			p.warn(at, hint, "in a cluster, a %s never reaches a rule", name)
		})
	},
}
