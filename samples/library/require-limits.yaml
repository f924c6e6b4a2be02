# Requires a memory limit of each container, or of its Pod as a whole. Set params.cpu to require a cpu limit too.
# Debug containers cannot have resources.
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
        isEmpty(@.resources.limits.memory ?? $.syntheticRefs.podSpec.resources.limits.memory) ||
        $.syntheticRefs.params.cpu && isEmpty(@.resources.limits.cpu ?? $.syntheticRefs.podSpec.resources.limits.cpu)
  rejectMessage: 'container {{ .SelectedItem.name }} must limit {{ if .Target.syntheticRefs.params.cpu }}cpu and {{ end }}memory'
