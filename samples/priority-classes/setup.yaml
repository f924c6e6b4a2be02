# A place for the tenants' settings, and Dragnet's right to read it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tenants.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Tenant, plural: tenants}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            priorityClasses:
              type: object
              properties:
                default: {type: string}
                names: {type: array, items: {type: string}}
                pattern: {type: string}
                labels:
                  type: array
                  items:
                    type: object
                    required: [key, value]
                    properties: {key: {type: string}, value: {type: string}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: dragnet-tenants}
rules:
  - {apiGroups: [example.com], resources: [tenants], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: dragnet-tenants}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dragnet-tenants}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: kubemod-system}
