pass:
  - rule: {kinds: [Deployment], match: [{cel: 'object.spec.replicas > 3 && object.metadata.name.startsWith("a") && "app" in object.metadata.labels'}]}
  - rule: {kinds: [Pod], match: [{cel: '(object.spec.containers + object.spec.?ephemeralContainers.orValue([])).all(c, has(c.image))'}]}
  - rule: {kinds: [Pod], match: [{cel: 'object.metadata.labels.all(key, key.size() < 9) && object.spec.volumes.all(v, "csi" in v)'}]}
  - rule: {kinds: [Pod], match: [{cel: 'object.spec.containers.map(c, c.ports).all(ports, ports[0].hostPort > 0)'}]}
  - rule: {kinds: [Service], match: [{cel: 'object.spec.ports.exists(p, p.targetPort == "http" || p.targetPort == 80)'}]}
  - rule: {kinds: [Widget], match: [{cel: 'object.spec.size > "3" && params.limit.startsWith("1")'}]}
  - rule: {kinds: [Pod], match: [{cel: '[{"a": 1}].all(object, object.a == 1) && [{"b": 1}].all(refs, refs.b == 1)'}]}
fail:
  - rule: {kinds: [Pod], match: [{cel: 'object.syntheticRefs.containers.size() > 1'}]}
    want: ['spec.match[0].cel: in CEL, the object has no syntheticRefs; write refs.NAME for a lookup or a view, as in refs.containers']
  - rule: {kinds: [Deployment], match: [{cel: 'object.spec.replicas > "3"'}]}
    want: ['spec.match[0].cel: spec.replicas is a 32-bit integer, and does not go with a string']
  - rule: {kinds: [Pod], match: [{cel: 'refs.containers.filter(c, has(c.args)).exists(c, c.args.startsWith("-"))'}]}
    want: ['spec.match[0].cel: spec.containers[*].args is a list, and startsWith takes a string']
  - rule: {kinds: [Pod], variables: [{name: labels, cel: 'object.metadata.?labels.orValue({})'}], match: [{cel: 'variables.labels.canary == true'}]}
    want: ['spec.match[0].cel: metadata.labels.canary is a string, and never equals a bool']
