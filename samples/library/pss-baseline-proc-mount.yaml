# Pod Security Standards, baseline: rejects containers that unmask /proc, unless the Pod has its own user namespace.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-proc-mount, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '$.syntheticRefs.podSpec.hostUsers != false'}
    - {select: '(@.securityContext.procMount ?? "Default") != "Default"'}
  rejectMessage: 'container {{ .SelectedItem.name }} must keep the default procMount, unless hostUsers is false'
