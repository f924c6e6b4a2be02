namespace: shop
tests:
  - name: Unmasked is rejected, even in a user namespace
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        hostUsers: false
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {procMount: Unmasked}}]
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-proc-mount: "container app must keep the default procMount"'
  - name: Default passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {procMount: Default}}]
