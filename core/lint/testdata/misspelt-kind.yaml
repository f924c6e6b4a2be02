pass:
  - rule: {kinds: [Endpoints, Rule, Note, CronTab, PodMonitor, IngressRoute, XService]}
  - rule: {kinds: [Jobs], match: [{select: $.apiVersion, matchValue: example.com/v1}]}
fail:
  - rule: {kinds: [Configmap, pods]}
    want: ['spec.match[0]: no built-in kind is called "Configmap"; did you mean "ConfigMap"?', 'spec.match[0]: no built-in kind is called "pods"; did you mean "Pod"?']
  - rule: {kinds: [Deploymnet, StatefullSet]}
    want: ['spec.match[0]: no built-in kind is called "Deploymnet"; did you mean "Deployment"?', 'spec.match[0]: no built-in kind is called "StatefullSet"; did you mean "StatefulSet"?']
  - rule: {kinds: [Pod|Job]}
    want: ['spec.match[0]: "Pod|Job" is compared as one name, which no kind has; list several kinds in matchValues, and put a pattern in matchRegex']
  - rule: {kinds: [Pod], generate: [{object: {apiVersion: v1, kind: Configmap, metadata: {name: a}}}, {object: {apiVersion: v1, kind: NetworkPolicy, metadata: {name: a}}}]}
    want:
      - 'spec.generate[0].object.kind: there is no Configmap in v1; did you mean "ConfigMap"?'
      - 'spec.generate[1].object.kind: there is no NetworkPolicy in v1; its apiVersion is networking.k8s.io/v1'
