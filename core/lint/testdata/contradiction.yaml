pass:
  - rule: {kinds: [Pod, Job], match: [{select: $.kind, matchValue: Job}]}
  - rule: {kinds: [Pod], match: [{select: $.kind, matchValue: Job, negate: true}]}
  - rule: {kinds: [Pod, Job], exceptions: [{match: [{select: $.kind, matchValue: Secret}], reason: none}]}
  - rule: {kinds: [Pod, Deployment], match: [{select: $.apiVersion, matchValues: [v1, apps/v1]}]}
  - rule: {kinds: [Service], match: [{select: $.apiVersion, matchValue: serving.knative.dev/v1}]}
fail:
  - rule: {match: [{select: $.kind, matchValue: Pod}, {select: '$.kind == "Job"'}]}
    want: ['spec.match[1]: $.kind must already have another value, so the rule never matches']
  - rule: {kinds: [Pod], match: [{select: '$.metadata.name == "a"'}, {select: '$.metadata.name in ["b", "c"]'}]}
    want: ['spec.match[1]: $.metadata.name must already have another value, so the rule never matches']
  - rule: {kinds: [Deployment], match: [{select: $.apiVersion, matchValue: v1}]}
    want: ['spec.match[1]: there is no Deployment in v1; its apiVersion is apps/v1']
