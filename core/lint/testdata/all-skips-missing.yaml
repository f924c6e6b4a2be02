pass:
  - rule: {kinds: [Pod], match: [{select: '$.spec.containers[*].image', matchFor: All, matchRegex: ^a}, {select: '$.spec.containers[*].imagePullPolicy', matchFor: All, matchValue: Always}]}
  - rule: {kinds: [Pod], match: [{select: '$.spec.containers[*].ports[*].containerPort', matchFor: All, matchValue: '80'}]}
  - rule: {kinds: [Service], match: [{select: '$.spec.externalIPs[*]', matchFor: All, matchRegex: ^10}]}
  - rule: {kinds: [Widget], match: [{select: '$.spec.parts[*].size', matchFor: All, matchValue: '1'}]}
  # The author has thought of the items that lack it.
  - rule: {kinds: [Pod], match: [{select: '$.spec.volumes[? @.hostPath].hostPath.path', matchFor: All, matchRegex: ^/var}]}
  - rule: {kinds: [Pod], match: [{select: 'isNotEmpty($.spec.volumes[*].hostPath)'}, {select: '$.spec.volumes[*].hostPath.path', matchFor: All, matchRegex: ^/var, negate: true}]}
fail:
  - rule: {match: [{select: '$.spec.containers[*].securityContext.runAsNonRoot', matchFor: All, matchValue: 'true', negate: true}]}
    want: ['spec.match[0].select: an item that lacks securityContext.runAsNonRoot gives no result, so All passes over it']
  - rule: {match: [{select: '$.syntheticRefs.containers[? @.name != "a"].resources.limits.cpu', matchFor: All}]}
    want: ['spec.match[0].select: an item that lacks resources.limits.cpu gives no result, so All passes over it']
