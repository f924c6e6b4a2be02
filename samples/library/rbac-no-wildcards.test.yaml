namespace: shop
tests:
  - name: a wildcard verb is rejected
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-wildcards: "rules[0] must name its API groups, resources and verbs, without *"'
  - name: so is a ClusterRole for every resource
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: reader}
      rules: [{apiGroups: ['*'], resources: ['*/status'], verbs: [get]}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-wildcards: "rules[0] must name its API groups, resources and verbs, without *"'
  - name: named rights pass
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: reader}
      rules: [{apiGroups: [''], resources: [pods], verbs: [get, list]}]
  - name: an update may not widen an old wildcard
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: [''], resources: [pods, secrets], verbs: ['*']}]
    oldObject:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-wildcards: "rules[0] must name its API groups, resources and verbs, without *"'
  - name: aggregation passes
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: admin}
      rules: [{apiGroups: [example.com], resources: [widgets], verbs: ['*']}]
    userInfo: {username: 'system:serviceaccount:kube-system:clusterrole-aggregation-controller'}
  - name: the API server's own roles pass
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: 'system:controller:generic-garbage-collector'}
      rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]
    userInfo: {username: 'system:apiserver'}
  - name: a wildcard for subresources is rejected
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: [''], resources: ['pods/*'], verbs: [get]}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-wildcards: "rules[0] must name its API groups, resources and verbs, without *"'
  - name: so is one for all URLs, but not for some
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: editor}
      rules: [{nonResourceURLs: ['/healthz/*'], verbs: [get]}, {nonResourceURLs: ['*'], verbs: [get]}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-wildcards: "rules[1] must name its URLs and verbs, without *"'
  - name: an update may narrow an old wildcard
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]
    oldObject:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: ['*'], resources: [pods, secrets], verbs: ['*']}]
  - name: but not drop its names
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]
    oldObject:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: editor}
      rules: [{apiGroups: [''], resources: [pods], resourceNames: [web], verbs: ['*']}]
    expect:
      rejections:
        - 'kubemod-system/rbac-no-wildcards: "rules[0] must name its API groups, resources and verbs, without *"'
