# Pod Security Standards, baseline: rejects an SELinux user or role, and a type that is not in params.types.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-selinux, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    types: [container_t, container_init_t, container_kvm_t, container_engine_t]
  forEach: '$.syntheticRefs.podSpec..securityContext.seLinuxOptions'
  match:
    - {select: 'isNotEmpty(@.user) || isNotEmpty(@.role) || isNotEmpty(@.type) && !(@.type in $.syntheticRefs.params.types)'}
  rejectMessage: 'seLinuxOptions must have no user or role, and no type but {{ join ", " .Target.syntheticRefs.params.types }}'
