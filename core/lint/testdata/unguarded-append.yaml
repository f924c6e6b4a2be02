pass:
  - rule: {match: [{select: '$.spec.containers[*].name', matchValue: a, negate: true}], patch: [&sidecar {op: add, path: /spec/containers/-1, value: {name: a}}]}
  - rule: {match: [{select: 'isEmpty($.syntheticRefs.containers[? @.name == "a"])'}], patch: [*sidecar]}
  - rule: {match: [{select: '$.spec.containers[-1].name', matchValue: app}], patch: [*sidecar]}
  - rule: {kinds: [Pod], match: [{cel: '!object.spec.containers.exists(c, c.name == "a")'}], patch: [*sidecar]}
  - rule: {kinds: [Pod], exceptions: [{match: [{select: '$.spec.containers[*].name', matchValue: a}], reason: done}], patch: [*sidecar]}
  # One guard serves all operations, and may be a mark.
  - rule: {match: [{select: '$.spec.containers[*].name', matchValue: a, negate: true}], patch: [*sidecar, {op: add, path: /spec/volumes/-, value: {name: v}}]}
  - rule: {kinds: [Pod], match: [{select: $.metadata.labels.done, negate: true}], patch: [*sidecar, {op: merge, path: /metadata, value: {labels: {done: x}}}]}
  - rule: {kinds: [Pod], match: [{select: $.metadata.labels.inject}], patch: [*sidecar, {op: remove, path: /metadata/labels/inject}]}
  - rule: {kinds: [Pod], patch: [{op: add, select: '$.spec.containers[? !("A" in @.env[*].name)]', path: ./env/-, value: {name: A}}]}
  - rule: {kinds: [Pod], patch: [{op: remove, select: '$.spec.containers[? @.name == "a"]', path: .}, *sidecar]}
  - rule: {kinds: [Pod], patch: [{op: add, path: /spec/tolerations, value: []}, {op: add, path: /spec/tolerations/-, value: {key: a}}]}
  - rule: {kinds: [Pod], patch: [{op: merge, path: /spec/containers/-, value: {name: a}}, {op: add, path: /metadata/labels/0, value: x}]}
fail:
  - rule: {kinds: [Pod], match: [{select: isNotEmpty($.spec.tolerations)}], patch: [{op: add, path: /spec/tolerations/-, value: {key: a}}]}
    want: ['spec.patch[0].path: this adds to spec.tolerations again on each update, and when the API server calls twice']
  - rule: {kinds: [Pod], patch: [*sidecar]}
    want: &containers ['spec.patch[0].path: this adds to spec.containers again on each update, and when the API server calls twice']
  # These read the list, but go on holding.
  - rule: {match: [{select: '$.spec.containers[*].image', matchRegex: nginx}, {select: '$.spec.containers[? @.name == "app"]'}], patch: [*sidecar]}
    want: *containers
  - rule: {kinds: [Pod], match: [{select: $.metadata.labels.done, negate: true}], patch: [*sidecar, {op: add, path: /metadata/labels/other, value: x}]}
    want: *containers
  - rule: {kinds: [Pod], patch: [{op: add, select: '$.spec.containers[? @.image]', path: '/spec/containers/#0/args/0', value: --first}]}
    want: ['spec.patch[0].path: this adds to spec.containers[*].args again on each update, and when the API server calls twice']
  - rule: {kinds: [Widget], patch: [{op: add, path: /spec/parts/-, value: a}]}
    want: ['spec.patch[0].path: this adds to spec.parts again on each update, and when the API server calls twice']
