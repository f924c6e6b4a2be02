# Pod Security Standards, restricted: each container or its Pod must set runAsNonRoot, and neither may turn it off.
# A Pod that has its own user namespace is exempt.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-run-as-non-root, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '$.syntheticRefs.podSpec.hostUsers != false'}
    - select: >-
        @.securityContext.runAsNonRoot == false || $.syntheticRefs.podSpec.securityContext.runAsNonRoot == false ||
        !@.securityContext.runAsNonRoot && !$.syntheticRefs.podSpec.securityContext.runAsNonRoot
  rejectMessage: 'container {{ .SelectedItem.name }} or its Pod must set securityContext.runAsNonRoot to true, and neither to false'
