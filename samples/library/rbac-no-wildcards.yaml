# Rejects Roles and ClusterRoles with * among their API groups, resources or verbs. There is nothing to set.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: rbac-no-wildcards, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [roles, clusterroles]
  forEach: '$.rules[*]'
  match:
    - {select: '@["apiGroups", "resources", "verbs"][*]', matchRegex: '^[*]'}
  exceptions:
    - reason: Kubernetes copies the rules of existing roles into aggregated ones
      match:
        - select: '$.syntheticRefs.request.userInfo.username'
          matchValues: ['system:serviceaccount:kube-system:clusterrole-aggregation-controller', 'system:kube-controller-manager']
    - reason: the API server does not start until it has brought its own roles and bindings up to date
      match: [{select: '$.syntheticRefs.request.userInfo.username', matchValue: 'system:apiserver'}]
  rejectMessage: 'rules[{{ .#0 }}] must name its API groups, resources and verbs, without *'
