namespace: shop
objects:
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:1.0'}
    digest: sha256:4b5e57f6eb2f42b9039b3d1e13929295f231749c510cbe341cd68036d9af97e2
    signatures:
      - publicKey: |
          -----BEGIN PUBLIC KEY-----
          MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEbWFnxBUxYryW+cQuF4fa65PdePZA
          OXBJsiPRwlEz4oPjjfgM4Ifh2qMdoe1v7Ew9cdhgsiFKiYadE/wUTnu89w==
          -----END PUBLIC KEY-----
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:unsigned'}
    digest: sha256:d9298a10d1b0735837dc4bd85dac641b0f3cef27a47e5d53a54f2f3f5b2fcffa
tests:
  - name: a signed image is pinned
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
  - name: an unsigned image is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'images.example.com/shop/web:unsigned'}]}
    expect:
      rejections:
        - >-
          kubemod-system/verify-key: "the image images.example.com/shop/web:unsigned
          has no signature from the rule's signers"
  - name: an image from elsewhere is left alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
