apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "dragnet.metadata" . }}
spec:
  # Unlike minAvailable, this lets a node be drained when there is only one replica.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{ include "dragnet.labels" . }}
