namespace: shop
tests:
  - name: Unconfined is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {appArmorProfile: {type: Unconfined}}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-apparmor: "appArmorProfile.type must be RuntimeDefault or Localhost, not Unconfined"'
  - name: the runtime's profile passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {appArmorProfile: {type: RuntimeDefault}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
