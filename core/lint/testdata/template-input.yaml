pass:
  - rule: {kinds: [Pod], rejectMessage: '{{ .Namespace }} {{ $.Target.metadata.name }} {{ .SelectKeyParts }}'}
  - rule: {kinds: [Pod], rejectMessage: '{{ range .Target.spec.containers }}{{ .name }}{{ end }} {{ with .Target }}{{ .kind }}{{ end }}'}
  - rule: {kinds: [Pod], rejectMessage: '{{ define "n" }}{{ $.name }} {{ .name }}{{ end }}{{ template "n" .Target.metadata }}'}
  - rule: {kinds: [Pod], rejectMessage: '{{ $ := .Target.metadata }}{{ $.name }}'}
fail:
  - rule: {kinds: [Pod], rejectMessage: '{{ .Traget.metadata.name }}'}
    want: ['spec.rejectMessage: there is no .Traget in a template; did you mean .Target?']
  - rule: {kinds: [Pod], patch: [{op: add, path: '/metadata/labels/{{ .namespace }}', value: '{{ .metadata.name }}'}]}
    want:
      - 'spec.patch[0].path: there is no .namespace in a template; did you mean .Namespace?'
      - 'spec.patch[0].value: there is no .metadata in a template; did you mean .Target.metadata?'
  - rule: {kinds: [Pod], patch: [{op: merge, path: /metadata/labels, value: {a: '{{ with .Target }}{{ $.Values.a }}{{ end }}'}}]}
    want: ['spec.patch[0].value: there is no .Values in a template']
  - rule: {kinds: [Pod], rejectMessage: '{{ .Namespace.metadata.name }}'}
    want:
      - 'spec.rejectMessage: there is no .Namespace.metadata in a template; .Namespace is only the name; the object is .Target.syntheticRefs.namespace'
  - rule: {kinds: [Pod], generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .params.name }}'}}}]}
    want: ['spec.generate[0].object: there is no .params in a template; did you mean .Target.syntheticRefs.params?']
  - rule: {kinds: [Pod], refs: [{as: c, apiVersion: v1, kind: ConfigMap, selector: 'app={{ .Traget.metadata.name }}'}]}
    want: ['spec.refs[0].selector: there is no .Traget in a template; did you mean .Target?']
