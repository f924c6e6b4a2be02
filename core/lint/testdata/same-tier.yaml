pass:
  - rule: &reader {kinds: [Pod], match: [{select: $.metadata.labels.tier, matchValue: low}], patch: &work [{op: add, path: /spec/hostname, value: h}]}
    beside: {<<: &writer {kinds: [Pod], patch: [{op: add, path: /metadata/labels/tier, value: low}]}, executionTier: -1}
  - {rule: *reader, beside: {<<: *writer, in: bank}}
  - {rule: *reader, beside: {<<: *writer, action: Audit}}
  - {rule: *reader, beside: {<<: *writer, in: kubemod-system, targetNamespaceRegex: ^team-}}
  - {rule: *reader, beside: {kinds: [Service], patch: [{op: add, path: /metadata/labels/tier, value: low}]}}
  - {rule: *reader, beside: {kinds: [Pod], patch: [{op: add, path: /metadata/labels/tier, value: high}]}}
  # Reject rules see the final object.
  - {rule: {kinds: [Pod], match: [{select: $.metadata.labels.tier, matchValue: low}]}, beside: *writer}
  - {rule: {kinds: [Pod], match: [{select: $.metadata.labels.tier, negate: true}], patch: *work}, beside: *writer}
  # No object matches both.
  - rule: {kinds: [Pod], match: [{select: $.metadata.labels.tier, matchValue: low}, {select: $.metadata.name, matchValue: a}], patch: *work}
    beside: {<<: *writer, match: [{select: $.metadata.name, matchValue: b}]}
  # The label was there before.
  - rule: {kinds: [Pod], match: [{select: $.metadata.labels.tier}], patch: *work}
    beside: {<<: *writer, match: [{select: $.metadata.labels.tier, matchValue: small}]}
  - rule: {kinds: [Pod], match: [{select: '$.spec.containers[*].image', matchRegex: ^quay}], patch: *work}
    beside: {kinds: [Pod], patch: [{op: replace, select: '$.spec.containers[*].image', path: ., value: 'mirror/{{ .SelectedItem }}'}]}
fail:
  - {rule: *reader, beside: *writer, want: &tier ['spec.match[0].select: shop/other writes metadata.labels.tier in the same tier, and this criterion is judged before it does']}
  - {rule: *reader, beside: {<<: *writer, match: [{select: $.metadata.labels.tier, matchValue: small}]}, want: *tier}
  - rule: {match: [{select: '$.kind == "Pod" && $.metadata.labels.tier == "low"'}], patch: *work}
    beside: {<<: *writer, match: [{select: $.metadata.labels.tier, matchValue: small}]}
    want: *tier
  - rule: {kinds: [Pod], match: [{select: 'isDefined($.metadata.labels.tier)'}], patch: *work}
    beside: {kinds: [Pod], patch: [{op: merge, path: /metadata, value: {labels: {tier: '{{ .Namespace }}'}}}]}
    want: *tier
  - rule: {match: [{select: '$.syntheticRefs.containers[? @.name == "proxy"]'}], patch: *work}
    beside: {in: kubemod-system, targetNamespaceRegex: '.*', kinds: [Pod], patch: [{op: merge, path: /spec/initContainers, value: [{name: proxy}]}]}
    want: ['spec.match[0].select: kubemod-system/other writes spec.initContainers[*].name in the same tier, and this criterion is judged before it does']
