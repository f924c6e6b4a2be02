# Pod Security Standards, baseline: rejects containers that add a capability which is not in params.allowed.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-capabilities, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    allowed: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT]
  forEach: '$.syntheticRefs.containers[*].securityContext.capabilities.add[*]'
  match:
    - {select: '!(@ in $.syntheticRefs.params.allowed)'}
  rejectMessage: 'container {{ (index .Target.syntheticRefs.containers .#0).name }} must not add the capability {{ .SelectedItem }}'
