pass:
  - rule: {kinds: [Pod], patch: [{op: add, path: /metadata/labels/a, value: 'now {{ .Target.metadata.labels.now | sha256sum }}'}]}
  - rule: {kinds: [Pod], admissionOperations: [CREATE], patch: [{op: add, path: /metadata/labels/a, value: '{{ uuidv4 }}'}]}
  - rule: {kinds: [Pod], rejectMessage: 'refused at {{ now }}'}
fail:
  - rule: {kinds: [Pod], patch: [{op: add, path: '/metadata/labels/{{ randAlpha 3 }}', value: '{{ now | unixEpoch }}'}]}
    want:
      - 'spec.patch[0].path: randAlpha gives another value each time, so every update changes the object'
      - 'spec.patch[0].value: now gives another value each time, so every update changes the object'
