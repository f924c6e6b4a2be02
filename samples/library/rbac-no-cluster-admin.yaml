# Rejects bindings to the ClusterRoles in params.roles, except for params.allowedSubjects.
# Each of those has a kind and a name and, if it is a ServiceAccount, a namespace.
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
      - {kind: Group, name: 'system:masters'}
      - {kind: Group, name: 'kubeadm:cluster-admins'}
  forEach: '$.subjects[*]'
  match:
    - {select: '$.roleRef.kind == "ClusterRole" && $.roleRef.name in $.syntheticRefs.params.roles'}
    # In a RoleBinding, a ServiceAccount without a namespace is in the binding's.
    - cel: >-
        !params.?allowedSubjects.orValue([]).exists(allowed, allowed.kind == item.kind && allowed.name == item.name &&
          (item.kind != 'ServiceAccount' ||
            allowed.?namespace == (item.?namespace.orValue('') in ['', null] ? object.metadata.?namespace : item.?namespace)))
  exceptions:
    - reason: the API server does not start until it has brought its own roles and bindings up to date
      match: [{select: '$.syntheticRefs.request.userInfo.username', matchValue: 'system:apiserver'}]
  rejectMessage: >-
    {{ .SelectedItem.kind }} {{ .SelectedItem.name }}{{ with .SelectedItem.namespace }} in {{ . }}{{ end }}
    must not be bound to {{ .Target.roleRef.name }}
