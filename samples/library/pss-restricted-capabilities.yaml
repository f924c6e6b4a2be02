# Pod Security Standards, restricted: Linux containers must drop all capabilities, and add only params.allowed.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-capabilities, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    allowed: [NET_BIND_SERVICE]
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '$.syntheticRefs.podSpec.os.name != "windows"'}
    - select: >-
        !("ALL" in @.securityContext.capabilities.drop) ||
        isNotEmpty(@.securityContext.capabilities.add[? !(@ in $.syntheticRefs.params.allowed)])
  rejectMessage: >-
    container {{ .SelectedItem.name }} must drop ALL capabilities,
    and may add {{ join ", " .Target.syntheticRefs.params.allowed | default "none" }}
