{{- with .Values.certificateIssuer }}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "dragnet.metadata" $ }}
spec:
  secretName: {{ include "dragnet.certificateSecret" $ | quote }}
  dnsNames: [{{ printf "dragnet.%s.svc" $.Release.Namespace | quote }}]
  usages: [digital signature, server auth]
  # ECDSA keeps the handshakes cheap when a burst of requests opens new connections.
  privateKey: {algorithm: ECDSA, size: 256}
  issuerRef: {{ toJson . }}
{{- end }}
