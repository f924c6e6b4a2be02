{{- if .Values.renderNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace | quote }}
  labels:
    {{- /*
    No pod security level: the namespace may exist, with other Pods. There must be some label, or
    kubectl apply would delete all that the namespace has when it upgrades an older installation.
    */}}
    {{ include "dragnet.labels" . }}
{{- end }}
