{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "dragnet.metadata" . }}
spec:
  podSelector:
    matchLabels:
      {{ include "dragnet.labels" . }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: webhook}]
      {{- with .Values.networkPolicy.webhookFrom }}
      from:
        {{- range . }}
        - {{ toJson . }}
        {{- end }}
        # Where konnectivity carries the calls, they come from its agents. AKS labels those with app.
        {{- range list "k8s-app" "app" }}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
          podSelector:
            matchLabels: { {{- . }}: konnectivity-agent}
        {{- end }}
      {{- end }}
    - ports: [{port: metrics}]
      from: {{ toJson .Values.networkPolicy.metricsFrom }}
    - ports: [{port: probes}]
{{- end }}
