objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shared-secrets}}
  - apiVersion: v1
    kind: Secret
    metadata: {name: registry, namespace: shared-secrets, labels: {example.com/copy-secrets: 'true'}}
    data: {user: c2hvcA==}
  - {apiVersion: v1, kind: Secret, metadata: {name: private, namespace: shared-secrets}, data: {user: cm9vdA==}}
tests:
  - name: a labelled Namespace gets each labelled Secret
    object: {apiVersion: v1, kind: Namespace, metadata: {name: store, labels: {example.com/copy-secrets: 'true'}}}
    expect:
      generated:
        - {apiVersion: v1, kind: Secret, metadata: {name: registry, namespace: store}, type: Opaque, data: {user: c2hvcA==}}
  - name: another Namespace does not
    object: {apiVersion: v1, kind: Namespace, metadata: {name: store}}
