apiVersion: apps/v1
kind: Deployment
{{ include "dragnet.metadata" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{ include "dragnet.labels" . }}
  template:
    metadata:
      labels:
        {{ include "dragnet.labels" . }}
    spec:
      serviceAccountName: dragnet
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      containers:
        - name: dragnet
          image: {{ .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy | quote }}
          args:
            - serve
            - --enable-leader-election
            - {{ print "--cluster-modrules-namespace=" .Release.Namespace | quote }}
            - {{ print "--ignored-namespaces=" (join "," .Values.ignoredNamespaces) | quote }}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: metrics, containerPort: 8082}
            - {name: probes, containerPort: 8083}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 1
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          # Keeps serving until the API servers have seen the endpoint go.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
