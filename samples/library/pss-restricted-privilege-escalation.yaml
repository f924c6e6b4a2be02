# Pod Security Standards, restricted: Linux containers must forbid privilege escalation, as through setuid programs.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-privilege-escalation, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '$.syntheticRefs.podSpec.os.name != "windows"'}
    - {select: '@.securityContext.allowPrivilegeEscalation != false'}
  rejectMessage: 'container {{ .SelectedItem.name }} must set securityContext.allowPrivilegeEscalation to false'
