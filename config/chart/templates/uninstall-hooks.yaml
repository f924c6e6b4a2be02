{{- /*
Dragnet makes these objects itself, so the release does not own them. Helm deletes whatever has a hook's
name before it creates the hook, and the hook afterwards. That removes them with no Job and no garbage
collector, at a time when replicas that still run have lost the right to make them again.

Only Helm itself does so. Argo CD creates a hook without deleting first, and kustomize applies it like any
object. Both render with `helm template`, where lookup finds nothing, and so get none of these. There the garbage
collector deletes the webhook configurations with their owner, the ClusterRole.
*/ -}}
{{- if lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "cluster-admin" }}
{{- range list
  (list "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "dragnet")
  (list "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "dragnet")
  (list "v1" "Secret" "dragnet-certificate")
  (list "coordination.k8s.io/v1" "Lease" "dragnet")
  (list "coordination.k8s.io/v1" "Lease" "dragnet-replicas")
}}
{{- $webhook := hasSuffix "WebhookConfiguration" (index . 1) }}
---
apiVersion: {{ index . 0 }}
kind: {{ index . 1 }}
metadata:
  name: {{ index . 2 }}
  {{- if not $webhook }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: {{ ternary "0" "1" $webhook | quote }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- end }}
{{- /*
This tells the leader to take its finalizer off the Generate rules while it still has the right. Helm does not wait
for it, so an uninstall also works when Dragnet is down.
*/}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: dragnet-uninstall
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
