apiVersion: v1
kind: Service
{{ include "dragnet.metadata" . }}
spec:
  selector:
    {{ include "dragnet.labels" . }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8082, targetPort: metrics}
