namespace: shop
tests:
  - name: a template without the label is rejected
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/require-labels: "Pods must have the label app.kubernetes.io/name"'
  - name: a labelled Pod passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {app.kubernetes.io/name: web}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: an existing Pod may stay without it
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: the label may not be removed
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {app.kubernetes.io/name: web}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/require-labels: "Pods must have the label app.kubernetes.io/name"'
  - name: other kinds need none
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}
