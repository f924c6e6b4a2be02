# Requires a readiness and a liveness probe of the containers of long-running Pods, and so not of Jobs.
# Set params.liveness to false to require only the first.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: require-probes, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params: {liveness: true}
  forEach: '$.syntheticRefs.podSpec.containers[*]'
  match:
    - {select: '$.syntheticRefs.podSpec.restartPolicy', matchValues: [Never, OnFailure], negate: true}
    - {select: 'isEmpty(@.readinessProbe) || $.syntheticRefs.params.liveness && isEmpty(@.livenessProbe)'}
  rejectMessage: >-
    container {{ .SelectedItem.name }} must have a readinessProbe
    {{- if .Target.syntheticRefs.params.liveness }} and a livenessProbe{{ end }}
