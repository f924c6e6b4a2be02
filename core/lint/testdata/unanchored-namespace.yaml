pass:
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: '.*'}
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: '.+'}
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: '^team-|-prod$'}
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: '^(dev|test)$'}
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: '(^|-)prod(-|$)'}
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: '.*prod.*'}
fail:
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: 'team-.*'}
    want: ['spec.targetNamespaceRegex: "team-.*" also matches inside a longer name']
  - rule: {in: kubemod-system, kinds: [Pod], targetNamespaceRegex: '^dev|test|prod$'}
    want: ['spec.targetNamespaceRegex: "^dev|test|prod$" also matches inside a longer name']
  - rule: {in: kubemod-system, targetNamespaceRegex: '.*', match: [{select: $.metadata.namespace, matchRegex: kube, negate: true}]}
    want: ['spec.match[0].matchRegex: "kube" also matches inside a longer name']
