# Adds a log shipper to the teams' Deployments that ask for one with an annotation.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: inject-sidecar
  namespace: kubemod-system
spec:
  type: Patch
  targetNamespaceRegex: '^team-'
  match:
    - {select: '$.kind', matchValue: Deployment}
    - {select: '$.metadata.annotations["example.com/ship-logs"]', matchValue: 'true'}
    # Rules run on every update too, so an append needs a guard.
    - {select: '$.spec.template.spec.containers[*].name', matchValue: log-shipper, negate: true}
  patch:
    - op: add
      path: /spec/template/spec/containers/-1 # -1 appends
      value: |-
        name: log-shipper
        image: registry.example.com/log-shipper:1.4
        args: ['--source={{ .Namespace }}/{{ .Target.metadata.name }}']
