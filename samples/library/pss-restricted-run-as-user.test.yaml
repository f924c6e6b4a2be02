namespace: shop
tests:
  - name: root is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {runAsUser: 0}}]}
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-run-as-user: "securityContext.runAsUser must not be 0"'
  - name: another user passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {runAsUser: 1000}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: root passes in a user namespace
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        hostUsers: false
        securityContext: {runAsUser: 0}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
