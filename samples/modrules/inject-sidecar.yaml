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
  patch:
    # Containers merge by name, so the rule can run again on every update.
    - op: merge
      path: /spec/template/spec/containers
      value:
        - name: log-shipper
          image: registry.example.com/log-shipper:1.4
          args: ['--source={{ .Namespace }}/{{ .Target.metadata.name }}']
