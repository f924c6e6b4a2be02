namespace: shop
tests:
  - name: a binding to cluster-admin is rejected
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{kind: ServiceAccount, name: ci, namespace: shop}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-cluster-admin: "ServiceAccount ci in shop must not be bound to cluster-admin"'
  - name: so is one within a namespace
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{kind: ServiceAccount, name: ci, namespace: shop}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-cluster-admin: "ServiceAccount ci in shop must not be bound to cluster-admin"'
  - name: another role passes
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
      subjects: [{kind: ServiceAccount, name: ci, namespace: shop}]
  - name: an allowed subject passes
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'system:masters'}]
  - name: an update may keep a subject, but not add its namesake
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects:
        - {kind: ServiceAccount, name: ci, namespace: blog}
        - {kind: ServiceAccount, name: ci, namespace: shop}
    oldObject:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{kind: ServiceAccount, name: ci, namespace: shop}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-cluster-admin: "ServiceAccount ci in blog must not be bound to cluster-admin"'
  - name: kubeadm's administrators pass
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: 'kubeadm:cluster-admins'}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'kubeadm:cluster-admins'}]
  - name: so do the API server's own bindings
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: 'cluster-admin'}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'system:masters'}]
    params: {roles: [cluster-admin], allowedSubjects: []}
    userInfo: {username: 'system:apiserver'}
  - name: an allowed subject needs no apiGroup, nor a namespace that is implied
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{kind: Group, name: ops}, {kind: ServiceAccount, name: ci}]
    params:
      roles: [cluster-admin]
      allowedSubjects: [{kind: Group, name: ops}, {kind: ServiceAccount, name: ci, namespace: shop}]
  - name: but its namesakes are not allowed
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: ci}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{kind: User, name: ops}, {kind: ServiceAccount, name: ci, namespace: blog}]
    params:
      roles: [cluster-admin]
      allowedSubjects: [{kind: Group, name: ops}, {kind: ServiceAccount, name: ci, namespace: shop}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-cluster-admin: "User ops must not be bound to cluster-admin"'
        - 'kubemod-system/rbac-no-cluster-admin: "ServiceAccount ci in blog must not be bound to cluster-admin"'
