# Lets Dragnet write what the profiles generate. It stands apart so that it outlasts the deletion of the rules,
# whose clean-up needs it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: dragnet-namespace-profiles
  labels: {admission.kubemod.io/aggregate-to-dragnet: "true"}
rules:
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [namespaces], verbs: [patch]}
