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
  rejectMessage: 'container {{ .SelectedItem.name }} must limit {{ if .Target.syntheticRefs.params.cpu }}cpu and {{ end }}memory'
