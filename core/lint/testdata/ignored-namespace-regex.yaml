pass:
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: ^team-}
fail:
  - rule: {kinds: [Pod], targetNamespaceRegex: team}
    want: ['spec.targetNamespaceRegex: this has no effect outside kubemod-system, so the rule applies to the namespace shop alone']
