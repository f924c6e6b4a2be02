# Pod Security Standards, restricted: each Linux container or its Pod must name a seccomp profile, and neither may
# turn seccomp off.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-seccomp, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '$.syntheticRefs.podSpec.os.name != "windows"'}
    - select: >-
        $.syntheticRefs.podSpec.securityContext.seccompProfile.type == "Unconfined" ||
        !((@.securityContext.seccompProfile.type ?? $.syntheticRefs.podSpec.securityContext.seccompProfile.type)
          in ["RuntimeDefault", "Localhost"])
  rejectMessage: >-
    container {{ .SelectedItem.name }} or its Pod must set securityContext.seccompProfile.type
    to RuntimeDefault or Localhost, and neither to Unconfined
