pass:
  - rule: {in: kubemod-system, kinds: [Namespace, Pod]}
  - rule: {in: kubemod-system, kinds: [Widget]}
  - rule: {in: kubemod-system, kinds: [ClusterRole], targetNamespaceRegex: .*}
  - rule: {in: kubemod-system, kinds: [Pod], namespaceSelector: {}}
  - rule: {in: kubemod-system, match: [{select: $.metadata.name}]}
  - rule: {in: kubemod-system, resources: [nodes/status], match: [{select: $.metadata.name}]}
  - rule: {kinds: [Role, ClusterRole]}
fail:
  - rule: {in: kubemod-system, kinds: [Pod]}
    want: ['spec: a rule in kubemod-system applies to cluster-scoped objects alone, and every Pod is in a namespace']
  - rule: {in: kubemod-system, match: [{select: $.syntheticRefs.podSpec.hostPID}]}
    want: ['spec: a rule in kubemod-system applies to cluster-scoped objects alone, and every Pod is in a namespace']
  - rule: {kinds: [Namespace]}
    want: ['spec: this rule applies in the namespace shop alone, and no Namespace is in a namespace; move the rule to kubemod-system']
  - rule: {in: kubemod-system, kinds: [Namespace], targetNamespaceRegex: ^team-}
    want: ['spec: this rule applies within namespaces alone, and no Namespace is in a namespace; remove targetNamespaceRegex and namespaceSelector, and test the name or labels in a criterion']
