apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: required-requests, namespace: kubemod-system}
spec:
  type: Reject
  allowExisting: true
  namespaceSelector: {matchLabels: {example.com/require-resources: 'true'}}
  # Debug containers are left out, as they cannot have resources.
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers"][*]'
  match:
    # The API server copies a Pod's limits into its missing requests. Only what was authored shows that.
    - select: >-
        isUndefined(@.resources.requests.cpu) || isUndefined(@.resources.requests.memory) ||
        @.name in $.syntheticRefs.authored.spec["initContainers", "containers"][?
          isDefined(@.resources.limits.cpu) && isUndefined(@.resources.requests.cpu) ||
          isDefined(@.resources.limits.memory) && isUndefined(@.resources.requests.memory)].name
  rejectMessage: '{{ .SelectedItem.name }} must state requests for cpu and memory'
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: required-limits, namespace: kubemod-system}
spec:
  type: Reject
  allowExisting: true
  namespaceSelector: {matchLabels: {example.com/require-resources: 'true'}}
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers"][*]'
  match: [{select: 'isUndefined(@.resources.limits.cpu) || isUndefined(@.resources.limits.memory)'}]
  rejectMessage: '{{ .SelectedItem.name }} must state limits for cpu and memory'
