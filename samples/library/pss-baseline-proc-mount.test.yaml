namespace: shop
tests:
  - name: Unmasked is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {procMount: Unmasked}}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-proc-mount: "container app must keep the default procMount, unless hostUsers is false"'
  - name: it passes in a user namespace
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        hostUsers: false
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {procMount: Unmasked}}]
