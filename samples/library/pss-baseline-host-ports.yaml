# Pod Security Standards, baseline: rejects host ports, except those in params.allowed. The standard allows none.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-host-ports, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    allowed: []
  forEach: '$.syntheticRefs.containers[*].ports[*]'
  match:
    - {select: '@.hostPort > 0 && !(@.hostPort in $.syntheticRefs.params.allowed)'}
  rejectMessage: 'container {{ (index .Target.syntheticRefs.containers .#0).name }} must not use the host port {{ .SelectedItem.hostPort }}'
