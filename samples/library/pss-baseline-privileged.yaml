# Pod Security Standards, baseline: rejects privileged containers.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-privileged, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '@.securityContext.privileged'}
  rejectMessage: 'container {{ .SelectedItem.name }} must not be privileged'
