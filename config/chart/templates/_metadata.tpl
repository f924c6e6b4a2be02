{{- /* Every object is named dragnet: a cluster has one installation, and the program knows that name. */ -}}
{{- define "dragnet.labels" -}}
app.kubernetes.io/name: dragnet
{{- end }}

{{- define "dragnet.clusterMetadata" -}}
metadata:
  name: dragnet
  labels:
    {{ include "dragnet.labels" . }}
{{- end }}

{{- define "dragnet.metadata" -}}
{{ include "dragnet.clusterMetadata" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}
