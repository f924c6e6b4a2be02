# Requires a readiness and a liveness probe of the containers and sidecars of long-running Pods, and so not of Jobs.
# Set params.liveness to false to require only the first.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: require-probes, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params: {liveness: true}
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers"][*]'
  match:
    - {select: '$.syntheticRefs.podSpec.restartPolicy', matchValues: [Never, OnFailure], negate: true}
    - {select: 'isEmpty(@.readinessProbe) || $.syntheticRefs.params.liveness && isEmpty(@.livenessProbe)'}
    # Other init containers cannot have probes.
    - {select: '@.restartPolicy == "Always" || !(@.name in $.syntheticRefs.podSpec.initContainers[*].name)'}
  exceptions:
    - reason: an update may go on lacking a probe while it adds or changes the other
      match:
        - {select: '!(@.name in $.syntheticRefs.oldObject..initContainers[? !@.restartPolicy].name)'}
        - select: >-
            isNotEmpty(@.readinessProbe) ||
            @.name in $.syntheticRefs.oldObject..["initContainers", "containers"][? !@.readinessProbe].name
        - select: >-
            isNotEmpty(@.livenessProbe) || !$.syntheticRefs.params.liveness ||
            @.name in $.syntheticRefs.oldObject..["initContainers", "containers"][? !@.livenessProbe].name
  rejectMessage: >-
    {{- $liveness := and .Target.syntheticRefs.params.liveness (not .SelectedItem.livenessProbe) -}}
    container {{ .SelectedItem.name }} must have a
    {{ if not .SelectedItem.readinessProbe }}readinessProbe{{ if $liveness }} and a {{ end }}{{ end }}
    {{- if $liveness }}livenessProbe{{ end }}
