# Pod Security Standards, restricted: rejects runAsUser: 0, unless the Pod has its own user namespace.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-run-as-user, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec..securityContext.runAsUser'
  match:
    - {select: '$.syntheticRefs.podSpec.hostUsers != false'}
    - {select: '@ == 0'}
  rejectMessage: 'securityContext.runAsUser must not be 0'
