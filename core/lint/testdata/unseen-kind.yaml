pass:
  - rule: {kinds: [Pod, AllowList, CustomResourceDefinition]}
  - rule: {match: [{select: $.kind, matchValue: TokenReview, negate: true}]}
  - rule: {kinds: [TokenReview], match: [{select: $.apiVersion, matchValue: example.com/v1}]}
  - rule: {resources: [serviceaccounts/token], match: [{select: $.spec.audiences}]}
  - rule: {in: kubemod-system, kinds: [ValidatingWebhookConfiguration], generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: a}}}]}
fail:
  - rule: {kinds: [Pod, ValidatingWebhookConfiguration, ModRule]}
    want: ['spec.match[0]: in a cluster, a ModRule never reaches a rule', 'spec.match[0]: in a cluster, a ValidatingWebhookConfiguration never reaches a rule']
  - rule: {match: [{select: '$.kind == "PodList"'}]}
    want: ['spec.match[0]: in a cluster, a PodList never reaches a rule; the items of a list are sent one by one, so name their kind']
  - rule: {match: [{select: $.apiVersion, matchValue: authorization.k8s.io/v1}]}
    want: ['spec.match[0]: in a cluster, requests for the group authorization.k8s.io never reach a rule']
  - rule: {resources: [pods, mutatingwebhookconfigurations.admissionregistration.k8s.io], match: [{select: $.kind}]}
    want: ['spec.resources[1]: in a cluster, requests for mutatingwebhookconfigurations.admissionregistration.k8s.io never reach a rule']
