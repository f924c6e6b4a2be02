namespace: shop
tests:
  - name: unconfined is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-apparmor-annotations: "the AppArmor annotation of container app must be runtime/default or localhost/NAME"'
  - name: a profile of the node passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/web}}
      spec:
        initContainers: [{name: setup, image: 'registry.example.com/shop/setup:2'}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
