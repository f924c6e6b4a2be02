pass:
  - rule: {kinds: [Endpoints, Rule, Note]}
  - rule: {kinds: [Jobs], match: [{select: $.apiVersion, matchValue: example.com/v1}]}
fail:
  - rule: {kinds: [Configmap, pods]}
    want: ['spec.match[0]: no built-in kind is called "Configmap"; did you mean "ConfigMap"?', 'spec.match[0]: no built-in kind is called "pods"; did you mean "Pod"?']
