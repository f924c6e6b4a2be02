{{- if and .Values.managedNamespaces .Values.ignoredNamespaces }}
{{- fail "managedNamespaces and ignoredNamespaces exclude each other" }}
{{- end }}
{{- if not (has .Values.defaultFailurePolicy (list "Fail" "Ignore")) }}
{{- fail "defaultFailurePolicy must be Fail or Ignore" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
{{ include "dragnet.metadata" . }}
spec:
  replicas: {{ .Values.replicas }}
  # A replica goes only once its successor has been ready for long enough to have an endpoint everywhere.
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{ include "dragnet.labels" . }}
  template:
    metadata:
      labels:
        {{ include "dragnet.labels" . }}
    spec:
      serviceAccountName: dragnet
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      # Preferred, so that a cluster of one node runs every replica too.
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{ include "dragnet.labels" $ }}
        {{- end }}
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
            - {{ print "--default-failure-policy=" .Values.defaultFailurePolicy | quote }}
            {{- if .Values.managedNamespaces }}
            - {{ print "--managed-namespaces=" (join "," .Values.managedNamespaces) | quote }}
            {{- else if kindIs "slice" .Values.ignoredNamespaces }}
            - {{ print "--ignored-namespaces=" (join "," .Values.ignoredNamespaces) | quote }}
            {{- end }}
          {{- if dig "limits" "memory" "" (.Values.resources | default dict) }}
          env:
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          {{- end }}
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
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
