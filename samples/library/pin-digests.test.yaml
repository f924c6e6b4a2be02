namespace: shop
objects:
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:1.0'}
    digest: sha256:4b5e57f6eb2f42b9039b3d1e13929295f231749c510cbe341cd68036d9af97e2
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:0.9'}
    digest: sha256:d9298a10d1b0735837dc4bd85dac641b0f3cef27a47e5d53a54f2f3f5b2fcffa
tests:
  - name: a tag gets its digest
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'images.example.com/shop/web:1.0'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec: {containers: [{name: app, image: 'images.example.com/shop/web:1.0@sha256:4b5e57f6eb2f42b9039b3d1e13929295f231749c510cbe341cd68036d9af97e2'}]}
  - name: a digest stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'images.example.com/shop/web@sha256:d9298a10d1b0735837dc4bd85dac641b0f3cef27a47e5d53a54f2f3f5b2fcffa'}]}
  - name: an image from elsewhere is left alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
