package lint

import (
	"slices"

	"dragnet/core/kube"
)

var outOfScope = Check{
	ID:      "out-of-scope",
	Summary: "None of the rule's kinds exists in its scope, so that it never runs.",
	Hint:    "add targetNamespaceRegex or namespaceSelector, or move the rule to the namespace of its objects",
	run: func(p *pass) {
		// The object of a subresource does not tell the scope of its parent.
		if slices.Contains(p.kinds, custom) || slices.ContainsFunc(p.Scope.Resources, func(r kube.Resource) bool { return r.Subresource != "" }) {
			return
		}
		at, inSystem := site{"spec", Mark{OnKey: true}}, p.Namespace == p.systemNamespace
		isClusterScoped := func(k *kind) bool { return !k.api().Namespaced }
		switch {
		case !slices.ContainsFunc(p.kinds, isClusterScoped):
			if inSystem && p.Scope.NamespaceRegex == nil && p.Scope.NamespaceSelector == nil {
				p.warn(at, "", "a rule in %s applies to cluster-scoped objects alone, and every %s is in a namespace", p.Namespace, p.kinds[0].name)
			}
		case !all(p.kinds, isClusterScoped) || neverSent(p.kinds[0].resource.Group):
		case !inSystem:
			p.warn(at, "move the rule to "+p.systemNamespace, "this rule applies in the namespace %s alone, and no %s is in a namespace", p.Namespace, p.kinds[0].name)
		case !p.Scope.CoversNamespace(""):
			p.warn(at, "remove targetNamespaceRegex and namespaceSelector, and test the name or labels in a criterion",
				"this rule applies within namespaces alone, and no %s is in a namespace", p.kinds[0].name)
		}
	},
}
