# Rejects requests and limits above params.cpu or params.memory, of a container or of a Pod as a whole.
# Use it with require-limits, since a container without a limit may use any amount.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: max-resources, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params: {cpu: 4, memory: 8Gi}
  forEach: '$.syntheticRefs.podSpec..resources["requests", "limits"]'
  match:
    - select: >-
        quantity(@.cpu) > quantity($.syntheticRefs.params.cpu) ||
        quantity(@.memory) > quantity($.syntheticRefs.params.memory)
  rejectMessage: >-
    {{ join "." .SelectKeyParts }} must not exceed
    {{ .Target.syntheticRefs.params.cpu }} cpu and {{ .Target.syntheticRefs.params.memory }} of memory
