# Requires a memory limit of each container, or of its Pod as a whole. Set params.cpu to require a cpu limit too.
# A limit of 0 is none. Debug containers cannot have resources.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: require-limits, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params: {cpu: false}
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers"][*]'
  match:
    - select: >-
        !(quantity(@.resources.limits.memory) > 0 || quantity($.syntheticRefs.podSpec.resources.limits.memory) > 0) ||
        $.syntheticRefs.params.cpu &&
        !(quantity(@.resources.limits.cpu) > 0 || quantity($.syntheticRefs.podSpec.resources.limits.cpu) > 0)
  exceptions:
    - reason: an update may go on lacking a limit while it adds or changes the other
      match:
        - {select: '$.syntheticRefs.params.cpu && isEmpty($.syntheticRefs.oldObject..[? @.containers].resources[*])'}
        - select: >-
            quantity(@.resources.limits.cpu) > 0 ||
            @.name in $.syntheticRefs.oldObject..["initContainers", "containers"][? !quantity(@.resources.limits.cpu)].name
        - select: >-
            quantity(@.resources.limits.memory) > 0 ||
            @.name in $.syntheticRefs.oldObject..["initContainers", "containers"][? !quantity(@.resources.limits.memory)].name
  rejectMessage: >-
    {{- $own := index .SelectedItem "resources" "limits" | default dict }}
    {{- $pod := index .Target.syntheticRefs.podSpec "resources" "limits" | default dict }}
    {{- $cpu := and .Target.syntheticRefs.params.cpu (not (or (quantity $own.cpu) (quantity $pod.cpu))) }}
    {{- $memory := not (or (quantity $own.memory) (quantity $pod.memory)) -}}
    container {{ .SelectedItem.name }} must limit {{ if and $cpu $memory }}cpu and memory{{ else if $cpu }}cpu{{ else }}memory{{ end }}
