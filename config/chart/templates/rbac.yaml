apiVersion: v1
kind: ServiceAccount
{{ include "dragnet.metadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "dragnet.clusterMetadata" . }}
rules:
  - apiGroups: [api.kubemod.io]
    resources: [modrules]
    verbs: [get, list, watch]
  - apiGroups: [api.kubemod.io]
    resources: [modrules/status]
    verbs: [patch]
  # The namespace and node references.
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
  # To annotate a Pod with the node that it is being bound to.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, patch]
  # Dragnet creates by server-side apply, to which resourceNames applies. Clusters that enforce
  # permissions on owner references demand delete of whoever sets one.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [dragnet]
    verbs: [get, list, watch, create, patch, update, delete]
  # This role owns the webhook configurations, so that they go when it goes.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [dragnet]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "dragnet.clusterMetadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dragnet}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "dragnet.metadata" . }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [dragnet-certificate]
    verbs: [get, list, watch, create, patch, update]
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [dragnet]
    verbs: [get, update]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "dragnet.metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dragnet}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: {{ .Release.Namespace | quote }}}
