{{- define "dragnet.ruleRights" }}
  # patch is for the finalizer of Generate rules.
  - apiGroups: [api.kubemod.io]
    resources: [modrules]
    verbs: [get, list, watch, patch]
  - apiGroups: [api.kubemod.io]
    resources: [modruleexceptions]
    verbs: [list, watch]
  - apiGroups: [api.kubemod.io]
    resources: [modrules/status, modruleexceptions/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # To judge the whole workload when it is scaled, and the owners of a Pod that breaks a rule.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get]
{{- end }}
{{- define "dragnet.podRights" }}
  # To annotate a Pod with the node that it is being bound to.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, patch]
{{- end }}
{{- define "dragnet.reportRights" }}
  # To judge stored workloads, to look them up, and to find the workload of a Pod. Other kinds are added through dragnet-extra.
  - apiGroups: [""]
    resources: [pods, replicationcontrollers]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch]
  - apiGroups: [openreports.io, wgpolicyk8s.io]
    resources: [reports, policyreports]
    resourceNames: [dragnet]
    verbs: [list, create, patch, delete]
{{- end }}
{{- define "dragnet.extraMetadata" -}}
metadata:
  name: dragnet-extra
  labels:
    {{ include "dragnet.labels" . }}
{{- end }}
{{- define "dragnet.managedMetadata" -}}
metadata:
  name: dragnet-managed
  namespace: {{ quote . }}
  labels:
    {{ include "dragnet.labels" . }}
{{- end -}}

apiVersion: v1
kind: ServiceAccount
{{ include "dragnet.metadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "dragnet.clusterMetadata" . }}
rules:
  # The namespace and node references.
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
  # For lookups. Other kinds are added through dragnet-extra.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  # To learn of new kinds.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
  # To ask who may opt a namespace out, and what the author of a rule may do.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # Dragnet creates by server-side apply, to which resourceNames applies. Clusters that enforce
  # permissions on owner references demand delete of whoever sets one.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [dragnet]
    verbs: [get, list, watch, create, patch, update, delete]
  # This role owns the webhook configurations and the reports, so that they go when it goes.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [dragnet]
    verbs: [get]
  - apiGroups: [openreports.io, wgpolicyk8s.io]
    resources: [clusterreports, clusterpolicyreports]
    resourceNames: [dragnet]
    verbs: [list, create, patch, delete]
  {{- if not .Values.managedNamespaces }}
  {{- include "dragnet.ruleRights" . }}
  {{- include "dragnet.podRights" . }}
  {{- include "dragnet.reportRights" . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "dragnet.clusterMetadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dragnet}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "dragnet.extraMetadata" . }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {admission.kubemod.io/aggregate-to-dragnet: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "dragnet.extraMetadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dragnet-extra}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: dragnet-view
  labels:
    {{ include "dragnet.labels" . }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [api.kubemod.io]
    resources: [modrules, modruleexceptions]
    verbs: [get, list, watch]
  - apiGroups: [openreports.io, wgpolicyk8s.io]
    resources: [reports, policyreports]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "dragnet.metadata" . }}
rules:
  # With a name, create allows only a server-side apply of that name. See also secret-policy.yaml.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [dragnet-certificate]
    verbs: [get, list, watch, create, patch, update]
  {{- with include "dragnet.certificateSecret" . }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ quote . }}]
    verbs: [get]
  {{- end }}
  {{- with .Values.registrySecrets }}
  # The pullSecrets of Verify rules.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: {{ toStrings . | toJson }}
    verbs: [list, watch]
  {{- end }}
  # Leader election, and the record of what each replica has loaded.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [dragnet, dragnet-replicas]
    verbs: [get, list, watch, patch, update]
  # The notice of an uninstall; see uninstall-hooks.yaml.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [dragnet-uninstall]
    verbs: [list, watch]
  {{- if .Values.managedNamespaces }}
  {{- include "dragnet.ruleRights" . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "dragnet.metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dragnet}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: {{ .Release.Namespace | quote }}}
{{- range without (.Values.managedNamespaces | default list | toStrings | uniq) .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "dragnet.managedMetadata" . }}
rules:
  {{- include "dragnet.ruleRights" . }}
  {{- include "dragnet.podRights" . }}
  {{- include "dragnet.reportRights" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "dragnet.managedMetadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dragnet-managed}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
