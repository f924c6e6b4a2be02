namespace: shop
tests:
  - name: ReadWrite is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {cgroupOptions: {mountMode: ReadWrite}}}]
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-cgroup-options: "container app must mount its cgroups read-only"'
  - name: ReadOnly passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {cgroupOptions: {mountMode: ReadOnly}}}]
