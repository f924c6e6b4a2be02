package lint

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// These checks find rules that a cluster does not send what they seem to cover.

var noKind = Check{
	ID:      "no-kind",
	Summary: "The rule names no kind, and so covers only the default kinds.",
	Hint:    "name its kinds in a criterion on $.kind, or in resources; a system rule may say resources: ['*']",
	run: func(p *pass) {
		if p.Scope.Coverage == rule.DefaultKinds {
			p.warn(site{"spec.match", Mark{OnKey: true}}, "",
				"the rule names no kind, so it covers only the default kinds: no NetworkPolicy, ResourceQuota or custom resource")
		}
	},
}

var ignoredNamespaceRegex = Check{
	ID:      "ignored-namespace-regex",
	Summary: "targetNamespaceRegex is on a rule outside the system namespace, where it has no effect.",
	Hint:    "move the rule to the system namespace, or remove the field",
	run: func(p *pass) {
		if p.Scope.NamespaceRegex != nil && !p.Scope.System {
			p.warn(site{"spec.targetNamespaceRegex", Mark{OnKey: true}}, "",
				"this has no effect outside %s, so the rule applies to the namespace %s alone", p.systemNamespace, p.Namespace)
		}
	},
}

var outOfScope = Check{
	ID:      "out-of-scope",
	Summary: "None of the rule's kinds exists in its scope, so that it never runs.",
	Hint:    "add targetNamespaceRegex or namespaceSelector, or move the rule to the namespace of its objects",
	run: func(p *pass) {
		// The object of a subresource does not tell the scope of its parent.
		listsSubresource := slices.ContainsFunc(p.Scope.Resources, func(r kube.Resource) bool { return r.Subresource != "" })
		mayRun := func(k *kind) bool { return k == custom || rule.NeverSent(k.api) || p.Scope.Reaches(k.api) }
		switch at, first := (site{"spec", Mark{OnKey: true}}), p.kinds[0]; {
		case listsSubresource || slices.ContainsFunc(p.kinds, mayRun):
		case first.api.Namespaced:
			p.warn(at, "", "a rule in %s applies to cluster-scoped objects alone, and every %s is in a namespace", p.Namespace, first.name)
		case !p.Scope.System:
			p.warn(at, "move the rule to "+p.systemNamespace,
				"this rule applies in the namespace %s alone, and no %s is in a namespace", p.Namespace, first.name)
		default:
			p.warn(at, "remove targetNamespaceRegex and namespaceSelector, and test the name or labels in a criterion",
				"this rule applies within namespaces alone, and no %s is in a namespace", first.name)
		}
	},
}

var unseenKind = Check{
	ID:      "unseen-kind",
	Summary: "The rule names a kind that never reaches it in a cluster.",
	Hint:    "control who may write it with RBAC instead",
	run: func(p *pass) {
		if p.Type == v1beta1.TypeGenerate {
			return // it watches stored objects, and needs no webhook
		}
		for i, listed := range p.Scope.Resources {
			byName := func(k *kind) bool { return listed.Group == "" && k.api.Name == listed.Name && rule.NeverSent(k.api) }
			if rule.NeverSent(kube.API{Resource: listed}) || slices.ContainsFunc(withUnseen(), byName) {
				p.warn(site{field: fmt.Sprintf("spec.resources[%d]", i)}, "", "in a cluster, requests for %s never reach a rule", listed)
			}
		}
		p.eachRequired("apiVersion", func(at site, apiVersion string) {
			if group, _, _ := strings.Cut(apiVersion, "/"); rule.NeverSent(kube.API{Group: group}) && required(p.Rule, "kind") == nil {
				p.warn(at, "", "in a cluster, requests for the group %s never reach a rule", group)
			}
		})
		p.eachRequired("kind", func(at site, name string) {
			item, isList := strings.CutSuffix(name, "List")
			i := slices.IndexFunc(withUnseen(), func(k *kind) bool { return k.name == item && p.admitsGroup(k.api.Group) })
			if isList && (i >= 0 || item == "") {
				p.warn(at, "the items of a list are sent one by one, so name their kind", "in a cluster, a %s never reaches a rule", name)
			} else if i >= 0 && rule.NeverSent(withUnseen()[i].api) {
				p.warn(at, "", "in a cluster, a %s never reaches a rule", name)
			}
		})
	},
}

// withUnseen adds to builtIn the kinds that are not stored, and ModRules.
var withUnseen = sync.OnceValue(func() []*kind {
	kinds := append(slices.Clip(builtIn()), newKind(v1beta1.GroupVersion.WithKind(v1beta1.Kind)))
	for _, name := range []string{"SelfSubjectReview", "TokenReview"} {
		kinds = append(kinds, newKind(runtimeschema.FromAPIVersionAndKind("authentication.k8s.io/v1", name)))
	}
	for _, name := range []string{"LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"} {
		kinds = append(kinds, newKind(runtimeschema.FromAPIVersionAndKind("authorization.k8s.io/v1", name)))
	}
	return kinds
})
