pass:
  - rule: {kinds: [Pod]}
  - rule: {kinds: [Deployment], admissionOperations: [DELETE]}
  - rule: {resources: [pods, pods/eviction], admissionOperations: [CREATE, DELETE], match: [{select: $.metadata.labels.keep}]}
fail:
  - rule: {kinds: [Pod], admissionOperations: [DELETE]}
    want: &want ['spec.admissionOperations: an eviction, as by kubectl drain, removes a Pod without a DELETE, so this rule does not stop it']
  - rule: {resources: [pods, secrets], admissionOperations: [UPDATE, DELETE], match: [{select: $.metadata.labels.keep}]}
    want: *want
  - rule: {admissionOperations: [DELETE], match: [{select: $.metadata.labels.keep}]}
    want: *want
  - rule: {in: kubemod-system, targetNamespaceRegex: .+, resources: ['*'], admissionOperations: [DELETE], match: [{select: $.metadata.labels.keep}]}
    want: *want
