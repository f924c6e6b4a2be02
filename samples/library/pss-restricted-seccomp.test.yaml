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
        - 'kubemod-system/pss-restricted-seccomp: "container app or its Pod must set securityContext.seccompProfile.type to RuntimeDefault or Localhost, and neither to Unconfined"'
  - name: the Pod's profile covers its containers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {seccompProfile: {type: RuntimeDefault}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
