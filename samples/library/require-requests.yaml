# Requires a cpu and a memory request of each container, or of its Pod as a whole. There is nothing to set.
# A limit counts as the request, as it does to the API server. A request of 0 is none. Debug containers cannot have resources.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: require-requests, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers"][*]'
  match:
    - select: >-
        !quantity(@.resources.requests.cpu ?? @.resources.limits.cpu) &&
        !quantity($.syntheticRefs.podSpec.resources.requests.cpu ?? $.syntheticRefs.podSpec.resources.limits.cpu) ||
        !quantity(@.resources.requests.memory ?? @.resources.limits.memory) &&
        !quantity($.syntheticRefs.podSpec.resources.requests.memory ?? $.syntheticRefs.podSpec.resources.limits.memory)
  exceptions:
    - reason: an update may go on lacking a request while it adds or changes the other
      match:
        - {select: 'isEmpty($.syntheticRefs.oldObject..[? @.containers].resources[*])'}
        - select: >-
            quantity(@.resources.requests.cpu ?? @.resources.limits.cpu) > 0 ||
            @.name in $.syntheticRefs.oldObject..["initContainers", "containers"]
              [? !quantity(@.resources.requests.cpu ?? @.resources.limits.cpu)].name
        - select: >-
            quantity(@.resources.requests.memory ?? @.resources.limits.memory) > 0 ||
            @.name in $.syntheticRefs.oldObject..["initContainers", "containers"]
              [? !quantity(@.resources.requests.memory ?? @.resources.limits.memory)].name
  rejectMessage: >-
    {{- $missing := list "cpu" "memory" }}
    {{- range list .SelectedItem.resources .Target.syntheticRefs.podSpec.resources | compact }}
    {{- range $name, $amount := mergeOverwrite (dict) (.limits | default dict) (.requests | default dict) }}
    {{- if quantity $amount }}{{ $missing = without $missing $name }}{{ end }}
    {{- end }}{{ end -}}
    container {{ .SelectedItem.name }} must request {{ join " and " $missing }}
