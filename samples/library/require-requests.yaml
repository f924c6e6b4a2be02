# Requires a cpu and a memory request of each container, or of its Pod as a whole. There is nothing to set.
# A limit counts as the request, as it does to the API server. Debug containers cannot have resources.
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
        isEmpty(@.resources.requests.cpu ?? @.resources.limits.cpu) && isEmpty($.syntheticRefs.podSpec.resources[*].cpu) ||
        isEmpty(@.resources.requests.memory ?? @.resources.limits.memory) && isEmpty($.syntheticRefs.podSpec.resources[*].memory)
  rejectMessage: 'container {{ .SelectedItem.name }} must request cpu and memory'
