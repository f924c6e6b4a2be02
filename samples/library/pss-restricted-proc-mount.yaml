# Pod Security Standards, restricted: rejects containers that unmask /proc, even in a user namespace.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-proc-mount, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '(@.securityContext.procMount ?? "Default") != "Default"'}
  rejectMessage: 'container {{ .SelectedItem.name }} must keep the default procMount'
