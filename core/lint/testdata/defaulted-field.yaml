pass:
  - rule: {kinds: [Pod], match: [{select: '$.spec.containers[? @.imagePullPolicy != "Always"]'}, {select: $.spec.dnsPolicy, matchValue: None, negate: true}]}
  - rule: {kinds: [Pod], match: [{select: 'isUndefined($.syntheticRefs.authored.spec.dnsPolicy)'}]}
  # The defaults may be empty, zero or false.
  - rule: {kinds: [Pod], match: [{select: 'isEmpty($.spec.securityContext) || isEmpty($.spec.containers[0].resources) || !$.spec.priority'}]}
  - rule: {kinds: [Pod], match: [{select: $.spec.enableServiceLinks, negate: true}]}
  # Only Pods get this one, and only some kinds have replicas.
  - rule: {kinds: [Deployment], match: [{select: 'isUndefined($.spec.template.spec.serviceAccountName)'}]}
  - rule: {kinds: [Deployment, DaemonSet], match: [{select: 'isDefined($.spec.replicas)'}]}
  - rule: {kinds: [Deployment], match: [{select: 'isDefined($.spec.replicas) && $.spec.replicas > 3'}]}
  - rule: {kinds: [Pod], patch: [{op: default, path: /spec/securityContext, value: {runAsNonRoot: true}}]}
  # What the rule itself adds has no defaults yet.
  - rule: {kinds: [Pod], patch: [{op: default, path: /spec/containers, value: [{name: a, imagePullPolicy: Never}]}]}
  - rule: {kinds: [Pod], patch: [{op: default, select: '$.spec.containers[*]', path: ./livenessProbe, value: {periodSeconds: 5, grpc: {port: 80}}}]}
fail:
  - rule: {match: [{select: '$.syntheticRefs.containers[? isUndefined(@.imagePullPolicy)]'}]}
    want: ['spec.match[0].select: the API server fills in spec.containers[*].imagePullPolicy before any rule runs, so in a cluster it is never missing']
  - rule: {kinds: [Pod], forEach: $.spec.containers, match: [{select: '!isDefined(@.resources)'}]}
    want: ['spec.match[0].select: the API server fills in spec.containers[*].resources before any rule runs, so in a cluster it is never missing']
  - rule: {kinds: [Deployment], match: [{select: $.spec.replicas, negate: true}]}
    want: &replicas ['spec.match[0].select: the API server fills in spec.replicas before any rule runs, so in a cluster it is never missing']
  - rule: {kinds: [Deployment], match: [{select: 'isDefined($.spec.replicas)'}]}
    want: *replicas
  - rule: {kinds: [Service], match: [{select: '!$.spec.type'}]}
    want: ['spec.match[0].select: the API server fills in spec.type before any rule runs, so in a cluster it is never missing']
  - rule: {kinds: [Pod], patch: [{op: default, select: '$.spec.containers[*]', path: ./imagePullPolicy, value: Always}]}
    want: ['spec.patch[0].value: the API server fills in spec.containers[*].imagePullPolicy before any rule runs, so in a cluster op: default never sets it; use add, with a select or criterion for the default value or on $.syntheticRefs.authored']
