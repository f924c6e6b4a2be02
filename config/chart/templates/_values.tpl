{{- /* `helm upgrade --reuse-values` brings no defaults for values that an older chart lacked, so these repeat them. */ -}}
{{- define "dragnet.webhookPort" }}{{ .Values.webhookPort | default 9443 | int }}{{ end }}
{{- define "dragnet.metricsPort" }}{{ .Values.metricsPort | default 8082 | int }}{{ end }}
{{- define "dragnet.probePort" }}{{ .Values.probePort | default 8083 | int }}{{ end }}

{{- /* The Secret with a supplied certificate, or nothing. */ -}}
{{- define "dragnet.certificateSecret" }}
{{- .Values.certificateSecret | default (empty .Values.certificateIssuer | ternary "" "dragnet-tls") }}
{{- end }}

{{- define "dragnet.checkValues" }}
{{- if and .Values.managedNamespaces .Values.ignoredNamespaces }}
{{- fail "managedNamespaces and ignoredNamespaces exclude each other" }}
{{- end }}
{{- if not (has .Values.defaultFailurePolicy (list "Fail" "Ignore")) }}
{{- fail "defaultFailurePolicy must be Fail or Ignore" }}
{{- end }}
{{- if not (kindIs "bool" (.Values.hostNetwork | default false)) }}
{{- fail "hostNetwork must be true or false, without quotes" }}
{{- end }}
{{- $taken := .Values.hostNetwork | default false | ternary (dict "10250" "the kubelet, with hostNetwork") (dict "8081" "the HTTP API") }}
{{- range $name := list "metricsPort" "probePort" "webhookPort" }}
{{- $port := include (print "dragnet." $name) $ }}
{{- if or (lt (int $port) 1024) (gt (int $port) 65535) }}
{{- fail (print $name " must be a number from 1024 to 65535, as Dragnet does not run as root") }}
{{- end }}
{{- with get $taken $port }}
{{- fail (printf "%s: %s is taken by %s" $name $port .) }}
{{- end }}
{{- $_ := set $taken $port $name }}
{{- end }}
{{- range $name := list "extraArgs" "extraEnv" "registrySecrets" }}
{{- if not (kindIs "slice" (get $.Values $name | default list)) }}
{{- fail (print $name " must be a list") }}
{{- end }}
{{- end }}
{{- range .Values.extraEnv }}
{{- if not (and (kindIs "map" .) .name) }}
{{- fail "each entry of extraEnv needs a name, as in {name: HTTPS_PROXY, value: ...}" }}
{{- else if eq (toString .name) "POD_NAMESPACE" }}
{{- fail "extraEnv: the chart sets POD_NAMESPACE already" }}
{{- end }}
{{- end }}
{{- if eq (include "dragnet.certificateSecret" .) "dragnet-certificate" }}
{{- fail "certificateSecret: dragnet-certificate is Dragnet's own Secret; choose another name" }}
{{- end }}
{{- with .Values.certificateIssuer }}
{{- if not (and (kindIs "map" .) .name) }}
{{- fail "certificateIssuer needs a name, as in {kind: ClusterIssuer, name: internal}" }}
{{- end }}
{{- end }}
{{- end }}
