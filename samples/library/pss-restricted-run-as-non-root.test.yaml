namespace: shop
tests:
  - name: saying nothing is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-run-as-non-root: "container app or its Pod must set securityContext.runAsNonRoot to true, and neither to false"'
  - name: a container may not turn it off
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {runAsNonRoot: true}
        initContainers:
          - {name: setup, image: 'registry.example.com/shop/setup:2', securityContext: {runAsNonRoot: false}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-run-as-non-root: "container setup or its Pod must set securityContext.runAsNonRoot to true, and neither to false"'
  - name: the Pod's setting covers its containers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {runAsNonRoot: true}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
