# neverholds_test.go has the selects. These are the places where one can stand.
pass:
  - rule: {kinds: [Pod], forEach: '$.spec.containers[*].args', match: [{select: '"--debug" in @'}]}
  - rule: {kinds: [Pod], forEach: '$.spec.containers[0].args', match: [{select: '@ == "--debug"'}]}
  - rule: {kinds: [Pod], params: {metadata: {labels: {a: true}}}, match: [{select: '$.syntheticRefs.params.metadata.labels.a == true'}]}
  - rule: {kinds: [Widget], match: [{select: '$.spec.containers == "many" && $.spec.metadata.labels.a == true'}]}
fail:
  - rule: {kinds: [Pod], forEach: '$.spec.containers[? @.name == 1 && @.name == 2]'}
    want: ['spec.forEach: @.name cannot have two values at once; join alternatives with ||, or write PATH in [A, B]']
  - rule: {kinds: [Pod], forEach: '$.spec.containers[*]', match: [{select: '@.resources.limits > 4'}]}
    want: ['spec.match[0].select: > does not apply to a map and a number; name one of its keys, as in $.metadata.labels["app"]']
  - rule: {kinds: [Pod], exceptions: [{reason: old, match: [{select: $.spec.hostNetwork, matchValue: 'True'}]}]}
    want: ['spec.exceptions[0].match[0].select: each result is a boolean, and never has the text that it is compared with']
  - rule: {kinds: [Pod], patch: [{op: remove, select: '$.spec.containers[? @.args == "--debug"]', path: ./args}]}
    want:
      - >-
        spec.patch[0].select: a list never equals a string;
        test each item with a filter, as in $.spec.containers[? @.name == "app"], or write "app" in LIST
