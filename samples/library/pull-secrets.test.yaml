namespace: shop
tests:
  - name: the secret joins the Pod's own
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {imagePullSecrets: [{name: own}], containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          imagePullSecrets: [{name: own}, {name: registry-credentials}]
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: a Pod that has it stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        imagePullSecrets: [{name: registry-credentials}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: the mirror of a static Pod stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {kubernetes.io/config.mirror: 5f2b}}
      spec:
        nodeName: node-1
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
