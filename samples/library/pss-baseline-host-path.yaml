# Pod Security Standards, baseline: rejects volumes that mount a path of the node.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-host-path, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec.volumes[*]'
  match:
    - {select: '@.hostPath'}
  rejectMessage: 'volume {{ .SelectedItem.name }} must not be a hostPath'
