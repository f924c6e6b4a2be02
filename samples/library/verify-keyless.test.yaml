namespace: shop
objects:
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:1.0'}
    digest: sha256:4b5e57f6eb2f42b9039b3d1e13929295f231749c510cbe341cd68036d9af97e2
    signatures:
      - issuer: https://token.actions.githubusercontent.com
        subject: https://github.com/example/web/.github/workflows/release.yaml@refs/tags/v1.0
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:fork'}
    digest: sha256:d9298a10d1b0735837dc4bd85dac641b0f3cef27a47e5d53a54f2f3f5b2fcffa
    signatures:
      - issuer: https://token.actions.githubusercontent.com
        subject: https://github.com/example-fork/web/.github/workflows/release.yaml@refs/tags/v1.0
tests:
  - name: an image from the release workflow is pinned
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
  - name: one from a fork is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'images.example.com/shop/web:fork'}]}
    expect:
      rejections:
        - >-
          kubemod-system/verify-keyless: "the image images.example.com/shop/web:fork
          has no signature from the rule's signers: one is by
          https://github.com/example-fork/web/.github/workflows/release.yaml@refs/tags/v1.0
          (issuer https://token.actions.githubusercontent.com)"
  - name: an image from elsewhere is left alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
