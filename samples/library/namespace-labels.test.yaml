namespace: shop
objects:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: shop, labels: {example.com/team: retail, example.com/cost-center: '4100', other: label}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: sandbox}}
tests:
  - name: the listed labels are copied, and the Pod's own stay
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {example.com/team: another}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {example.com/team: another, example.com/cost-center: '4100'}}
        spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a Namespace without them gives nothing
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: sandbox}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a value that is empty or looks like a boolean is copied as it is
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: odd}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: odd, labels: {example.com/team: '', example.com/cost-center: 'false'}}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
          namespace: odd
          labels:
            example.com/team: ""
            example.com/cost-center: "false"
        spec:
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
