namespace: shop
objects:
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:1.0'}
    digest: sha256:4b5e57f6eb2f42b9039b3d1e13929295f231749c510cbe341cd68036d9af97e2
    attestations:
      - issuer: https://token.actions.githubusercontent.com
        subject: https://github.com/example/web/.github/workflows/release.yaml@refs/tags/v1.0
        predicateType: https://slsa.dev/provenance/v1
        predicate: {buildDefinition: {externalParameters: {workflow: {repository: 'https://github.com/example/web'}}}}
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:sandbox'}
    digest: sha256:d9298a10d1b0735837dc4bd85dac641b0f3cef27a47e5d53a54f2f3f5b2fcffa
    attestations:
      - issuer: https://token.actions.githubusercontent.com
        subject: https://github.com/example/web/.github/workflows/release.yaml@refs/tags/v1.0
        predicateType: https://slsa.dev/provenance/v1
        predicate: {buildDefinition: {externalParameters: {workflow: {repository: 'https://github.com/example/sandbox'}}}}
  - apiVersion: api.kubemod.io/v1beta1
    kind: ImageAnswer
    metadata: {name: 'images.example.com/shop/web:signed'}
    digest: sha256:b1e99324505bd32da0e1f85dcf5e19a09db0481e8a15f62c41eb320304a8e927
    signatures:
      - issuer: https://token.actions.githubusercontent.com
        subject: https://github.com/example/web/.github/workflows/release.yaml@refs/tags/v1.0
tests:
  - name: an image that was built from a listed repository is pinned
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
  - name: one from another repository is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'images.example.com/shop/web:sandbox'}]}
    expect:
      rejections:
        - >-
          kubemod-system/verify-provenance: "the image images.example.com/shop/web:sandbox
          has an attestation of type https://slsa.dev/provenance/v1
          that does not meet spec.verify.attestations[0].match[0]"
  - name: a signature is no provenance
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'images.example.com/shop/web:signed'}]}
    expect:
      rejections:
        - >-
          kubemod-system/verify-provenance: "the image images.example.com/shop/web:signed
          has no attestation of type https://slsa.dev/provenance/v1 from the rule's signers"
  - name: an image from elsewhere is left alone
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
