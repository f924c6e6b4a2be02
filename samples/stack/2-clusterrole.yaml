# label-clusterrole marks this role. Nothing is bound to it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: team-shop-reader
rules:
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get]
