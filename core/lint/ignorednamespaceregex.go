package lint

var ignoredNamespaceRegex = Check{
	ID:      "ignored-namespace-regex",
	Summary: "targetNamespaceRegex is on a rule outside the system namespace, where it has no effect.",
	Hint:    "move the rule to the system namespace, or remove the field",
	run: func(p *pass) {
		if p.Scope.NamespaceRegex != nil && p.Namespace != p.systemNamespace {
			p.warn(site{"spec.targetNamespaceRegex", Mark{OnKey: true}}, "",
				"this has no effect outside %s, so the rule applies to the namespace %s alone", p.systemNamespace, p.Namespace)
		}
	},
}
