pass:
  - rule: {kinds: [Pod], match: [{select: '$.spec.containers[? @.ports[? @.hostPort > 0]].args[-1]'}, {select: 'metadata.labels["a.io/b"]'}]}
  # One of the kinds has it.
  - rule: {kinds: [Pod, Deployment], match: [{select: '$.spec.hostPID || $.spec.template.spec.hostPID'}]}
  - rule: {forEach: '$.syntheticRefs.podSpec["initContainers", "containers"][*]', match: [{select: '@.securityContext.privileged'}]}
  - rule: {kinds: [Service], forEach: $.spec.ports, match: [{select: '@.nodePort'}], rejectMessage: '{{ .SelectedItem.port }}'}
  # Nothing is known of custom kinds, of params, or below a descent or a wildcard over fields.
  - rule: {kinds: [Pod, Rollout], match: [{select: $.spec.strategy.canary}]}
  - rule: {kinds: [Service], match: [{select: $.apiVersion, matchValue: serving.knative.dev/v1}, {select: $.spec.template}]}
  - rule: {kinds: [Service], match: [{select: $.apiVersion, matchValues: [v1, serving.knative.dev/v1]}, {select: $.spec.template}]}
  - rule: {match: [{select: $.kind, matchRegex: Policy$}, {select: $.spec.rules}]}
  - rule: {resources: [widgets.example.com], match: [{select: $.spec.size}]}
  - rule: {match: [{select: '$.spec.flavourOfTheDay || $.spec.grid'}]}
  - rule: {kinds: [Pod], params: {a: 1}, match: [{select: '$.syntheticRefs.params.b.c || $..nope.deeper || $.spec.*.nope'}]}
  - rule: {kinds: [Pod], match: [{select: '$.spec.containers[? $.metadata.labels[@.name]].args[length(@) - 1]'}]}
  - rule: {resources: [pods/exec], match: [{select: '$.command[0]'}]}
  - rule: {resources: [pods/status, deployments.apps/scale], match: [{select: '$.status.phase || $.spec.replicas'}]}
  - rule: {kinds: [CronJob], patch: [{op: merge, path: /, value: {spec: {timeZone: UTC}}}, {op: add, path: /syntheticRefs/podMetadata/labels/a~1b, value: x}]}
  - rule: {kinds: [Pod], patch: [{op: add, select: '$.spec.containers[*]', path: '/spec/containers/#0/resources/limits/{{ .SelectedItem.name }}', value: 1}]}
  - rule: {kinds: [Pod], params: {maxReplicas: 1}, match: [{select: $.syntheticRefs.params.minReplicas}]}
fail:
  - rule: {kinds: [Pod], params: {registries: [a]}, match: [{select: '"a" in $.syntheticRefs.params.registires'}], rejectMessage: '{{ .Target.syntheticRefs.params.Registries }}'}
    want:
      - 'spec.match[0].select: there is no field "registires" in spec.params; did you mean "registries"?'
      - 'spec.rejectMessage: there is no field "Registries" in spec.params; did you mean "registries"?'
  - rule: {kinds: [Pod], match: [{select: '$.spec.containers[? @.args][0].name'}]}
    want: ['spec.match[0].select: spec.containers[*] is no list; an index after a filter or wildcard applies to each result, and does not pick one of them']
  - rule: {kinds: [Pod], match: [{select: '$.spec.contaners[*].image'}]}
    want: ['spec.match[0].select: there is no field "contaners" in spec of Pod; did you mean "containers"?']
  - rule: {kinds: [Deployment], match: [{select: '$.spec.containers[? @.image]'}]}
    want: ['spec.match[0].select: there is no field "containers" in spec of Deployment; did you mean spec.template.spec.containers?']
  - rule: {kinds: [Deployment], match: [{select: $.replicas}]}
    want: ['spec.match[0].select: there is no field "replicas" in Deployment; did you mean spec.replicas?']
  - rule: {match: [{select: '$.spec.containers[? @.imag].name'}]}
    want: ['spec.match[0].select: there is no field "imag" in spec.containers[*] of Pod; did you mean "image"?']
  - rule: {kinds: [Pod], match: [{select: $.spec.containers.image}]}
    want: ['spec.match[0].select: spec.containers is a list, and has no field "image"; name an item first; in a select, [*] takes all']
  - rule: {kinds: [Pod], match: [{select: '$.spec["containers", "initcontainers"][*]'}]}
    want: ['spec.match[0].select: there is no field "initcontainers" in spec of Pod; did you mean "initContainers"?']
  - rule: {kinds: [Widget], match: [{select: $.metadata.lables.a}]}
    want: ['spec.match[0].select: there is no field "lables" in metadata of a custom resource; did you mean "labels"?']
  - rule: {kinds: [Service], match: [{select: $.syntheticRefs.podSpec.hostPID}]}
    want: ['spec.match[0].select: podSpec is undefined for Service; the views exist for Pods, the built-in workloads and CronJobs only']
  - rule:
      forEach: '$.syntheticRefs.containers[*]'
      match: [{select: '@.securityContext.priviledged'}]
      exceptions: [{match: [{select: $.syntheticRefs.podMetadata.label.a}], reason: r}]
      rejectMessage: '{{ .SelectedItem.nam }}'
    want:
      - 'spec.match[0].select: there is no field "priviledged" in spec.containers[*].securityContext of Pod; did you mean "privileged"?'
      - 'spec.exceptions[0].match[0].select: there is no field "label" in metadata of Pod; did you mean "labels"?'
      - 'spec.rejectMessage: there is no field "nam" in spec.containers[*] of Pod; did you mean "name"?'
  - rule:
      refs: [{as: all, apiVersion: v1, kind: Service}]
      match: [{select: '$.syntheticRefs.all[*].spec.typ || $.syntheticRefs.request.userInfo.userName || $.syntheticRefs.namespace.labels'}]
    want:
      - 'spec.match[0].select: there is no field "typ" in all[*].spec of Service; did you mean "type"?'
      - 'spec.match[0].select: there is no field "userName" in request.userInfo of the request; did you mean "username"?'
      - 'spec.match[0].select: there is no field "labels" in Namespace; did you mean namespace.metadata.labels?'
  - rule: {kinds: [Pod], patch: [{op: add, path: /metadata/labels/example.com/team, value: '{{ .Target.metadata.labels.a.io }}'}]}
    want:
      - 'spec.patch[0].path: metadata.labels["example.com"] is a string, and has no field "team"; write a / within a key as ~1'
      - 'spec.patch[0].value: metadata.labels.a is a string, and has no field "io"; write a key that holds a dot in brackets, as in labels["app.kubernetes.io/name"], or with index in a template'
  - rule: {patch: [{op: default, select: '$.syntheticRefs.containers[*]', path: ./resources/request, value: {cpu: 1}}], match: [{select: $.kind}]}
    want: ['spec.patch[0].path: there is no field "request" in spec.containers[*].resources of Pod; did you mean "requests"?']
  - rule: {kinds: [Pod], patch: [{op: merge, path: /spec/containers/-, value: "name: {{ .Namespace }}\narg: [a]"}]}
    want: ['spec.patch[0].value.arg: there is no field "arg" in spec.containers[*] of Pod; did you mean "args"?']
  - rule: {in: kubemod-system, kinds: [Namespace], generate: [{match: [{select: $.spek}], object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hart: {}}}}]}
    want:
      - 'spec.generate[0].match[0].select: there is no field "spek" in Namespace; did you mean "spec"?'
      - 'spec.generate[0].object.spec.hart: there is no field "hart" in spec of ResourceQuota; did you mean "hard"?'
  - rule: {kinds: [Pod], forEach: '$.spec.containers[*]', match: [{cel: 'item.ports.exists(p, has(p.hostport))'}]}
    want: ['spec.match[0].cel: there is no field "hostport" in spec.containers[*].ports[*] of Pod; did you mean "hostPort"?']
  - rule:
      kinds: [Pod]
      refs: [{as: all, apiVersion: v1, kind: Service}]
      patch: [{op: add, path: /spec/hostname, cel: 'refs.all[0].?metadata.nme.orValue("")'}]
    want: ['spec.patch[0].cel: there is no field "nme" in all[*].metadata of Service; did you mean "name"?']
