{{- include "dragnet.checkValues" . }}
apiVersion: apps/v1
kind: Deployment
{{ include "dragnet.metadata" . }}
spec:
  replicas: {{ .Values.replicas }}
  # A replica goes only once its successor has been ready for long enough to have an endpoint everywhere.
  minReadySeconds: 5
  strategy:
    {{- if .Values.hostNetwork }}
    # A node has its ports once, so a successor may find no node until a replica has gone.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 1}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{ include "dragnet.labels" . }}
  template:
    metadata:
      labels:
        {{ include "dragnet.labels" . }}
    spec:
      serviceAccountName: dragnet
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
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
      {{- with .Values.registryCAConfigMap }}
      volumes:
        - {name: registry-ca, configMap: {name: {{ quote . }}}}
      {{- end }}
      containers:
        - name: dragnet
          image: {{ .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy | quote }}
          args:
            - serve
            - --enable-leader-election
            - --cluster-modrules-namespace=$(POD_NAMESPACE)
            - --webhook-addr=:{{ include "dragnet.webhookPort" . }}
            - --operator-metrics-addr=:{{ include "dragnet.metricsPort" . }}
            - --operator-health-probe-addr=:{{ include "dragnet.probePort" . }}
            - {{ print "--default-failure-policy=" .Values.defaultFailurePolicy | quote }}
            {{- if .Values.managedNamespaces }}
            - {{ print "--managed-namespaces=" (join "," .Values.managedNamespaces) | quote }}
            {{- else if kindIs "slice" .Values.ignoredNamespaces }}
            - {{ print "--ignored-namespaces=" (join "," .Values.ignoredNamespaces) | quote }}
            {{- end }}
            {{- with include "dragnet.certificateSecret" . }}
            - {{ print "--certificate-secret=" . | quote }}
            {{- end }}
            {{- if .Values.hostNetwork }}
            # The HTTP API has no authentication, and would be open to everything on the node.
            - --operator
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ toString . | toJson }}
            {{- end }}
          {{- $env := dict }}
          {{- range .Values.extraEnv }}
          {{- $_ := set $env .name true }}
          {{- end }}
          env:
            # kustomize moves the objects to another namespace, but rewrites no flag.
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            {{- if and (dig "limits" "memory" "" (.Values.resources | default dict)) (not $env.GOMEMLIMIT) }}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
            {{- end }}
            {{- if and .Values.registryCAConfigMap (not $env.SSL_CERT_DIR) }}
            - {name: SSL_CERT_DIR, value: "/etc/ssl/certs:/etc/registry-ca"}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          {{- if .Values.registryCAConfigMap }}
          volumeMounts:
            - {name: registry-ca, mountPath: /etc/registry-ca, readOnly: true}
          {{- end }}
          ports:
            - {name: webhook, containerPort: {{ include "dragnet.webhookPort" . }}}
            - {name: metrics, containerPort: {{ include "dragnet.metricsPort" . }}}
            - {name: probes, containerPort: {{ include "dragnet.probePort" . }}}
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
