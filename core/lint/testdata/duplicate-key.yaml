pass:
  - rule: {kinds: [Pod], patch: [{op: merge, path: /spec/containers, value: "- name: a\n  image: a\n- name: b\n  image: b"}]}
  - rule: {kinds: [Pod], patch: [{op: merge, path: /metadata/labels, value: "{{ .Namespace }}: a\n{{ .Target.kind }}: b"}]}
  - rule: {kinds: [Pod], patch: [{op: merge, path: /metadata/labels, value: "{{ if .Namespace }}a: b{{ else }}\na: c{{ end }}"}]}
  - rule: {kinds: [Pod], patch: [{op: merge, path: /metadata/labels, value: "<<: {a: b}\na: c"}]}
fail:
  - rule: {kinds: [Pod], patch: [{op: merge, path: /spec/containers, value: "- name: a\n  image: a\n  name: b\n  image: b"}]}
    want: ['spec.patch[0].value: name is given twice', 'spec.patch[0].value: image is given twice']
  - rule: {kinds: [Pod], patch: [{op: merge, path: /metadata/labels, value: "a: {{ .Namespace }}\n'a': b"}]}
    want: ['spec.patch[0].value: a is given twice']
  - rule: {kinds: [Secret], generate: [{object: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b, a: c}"}]}
    want: ['spec.generate[0].object: a is given twice']
