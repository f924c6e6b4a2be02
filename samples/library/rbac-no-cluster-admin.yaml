# Rejects bindings to the ClusterRoles in params.roles, except for params.allowedSubjects.
# Write those in full, as the API server stores them: users and groups have an apiGroup.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: rbac-no-cluster-admin, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [rolebindings, clusterrolebindings]
  params:
    roles: [cluster-admin]
    allowedSubjects:
      - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'system:masters'}
      - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'kubeadm:cluster-admins'}
  forEach: '$.subjects[*]'
  match:
    - {select: '$.roleRef.kind == "ClusterRole" && $.roleRef.name in $.syntheticRefs.params.roles'}
    - {select: '!(@ in $.syntheticRefs.params.allowedSubjects)'}
  exceptions:
    - reason: the API server does not start until it has brought its own roles and bindings up to date
      match: [{select: '$.syntheticRefs.request.userInfo.username', matchValue: 'system:apiserver'}]
  rejectMessage: '{{ .SelectedItem.kind }} {{ .SelectedItem.name }} must not be bound to {{ .Target.roleRef.name }}'
