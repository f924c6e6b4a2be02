pass:
  - rule: {kinds: [Pod]}
  - rule: {match: [{cel: 'object.kind == "ResourceQuota"'}]}
  - rule: {match: [{select: $.kind, matchRegex: .*}]}
  - rule: {match: [{select: $.syntheticRefs.podSpec.hostPID}]}
  - rule: {resources: [pods], match: [{select: $.metadata.name}]}
  - rule: {in: kubemod-system, resources: ['*'], match: [{select: $.metadata.name}]}
fail:
  - rule: {match: [{select: $.metadata.labels.frozen}]}
    want: &want ['spec.match: the rule names no kind, so it covers only the default kinds: no NetworkPolicy, ResourceQuota or custom resource']
  - rule: {match: [{select: $.kind, matchValue: Secret, negate: true}]}
    want: *want
