pass:
  - rule:
      kinds: [Deployment]
      generate:
        - object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: '{{ .Target.spec.selector }}'}}
        - object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: '{{ .Target.metadata.name }}', labels: {a: 1}}}
        - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'Team:a'}}
        - object: {apiVersion: example.com/v1, kind: Toy, metadata: {name: a}, spec: 'a {{ .Namespace }}'}
fail:
  - rule:
      kinds: [Deployment]
      generate: [{object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: 'app={{ .Namespace }}'}}}]
    want:
      - "spec.generate[0].object.spec.selector: the field takes a map, and this is a string;
        to copy a value whole, make the string one action, as in '{{ .Target.spec.selector }}'"
  - rule: {kinds: [Pod], generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: [a]}}]}
    want: ['spec.generate[0].object.data: the field takes a map, and this is a list']
  - rule: {kinds: [Pod], generate: [{object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}}]}
    want: ['spec.generate[0].object: a RoleBinding needs metadata.name']
  - rule: {kinds: [Pod], generate: [{object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}}}]}
    want: ['spec.generate[0].object: a RoleBinding needs roleRef']
