{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: dragnet
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{ include "dragnet.labels" . }}
    {{- range $key, $value := .Values.serviceMonitor.labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{ include "dragnet.labels" . }}
  endpoints:
    - port: metrics
{{- end }}
