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
  exceptions:
    - reason: an update may give up capabilities one at a time
      match:
        - {select: '$.syntheticRefs.oldObject.spec && !("windows" in $.syntheticRefs.oldObject..os.name)'}
        - select: >-
            "ALL" in @.securityContext.capabilities.drop ||
            @.name in $.syntheticRefs.oldObject..["initContainers", "containers"][? !("ALL" in @.securityContext.capabilities.drop)].name
        - cel: >-
            [oldObject.spec.?jobTemplate.orValue(oldObject)].map(old, old.?spec.template.orValue(old).spec)
              .map(pod, pod.containers + pod.?initContainers.orValue([]))[0].exists(old, old.name == item.name &&
                (item.?securityContext.capabilities.add.orValue(null) == null ||
                  item.securityContext.capabilities.add.all(c, c in params.allowed + old.?securityContext.capabilities.add.orValue([]))))
  rejectMessage: >-
    container {{ .SelectedItem.name }} must drop ALL capabilities,
    and may add {{ join ", " .Target.syntheticRefs.params.allowed | default "none" }}
