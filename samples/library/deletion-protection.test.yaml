namespace: shop
tests:
  - name: a protected claim cannot be deleted
    object:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data, labels: {example.com/protected: 'true'}}
      spec: {}
    operation: DELETE
    expect:
      rejections:
        - 'kubemod-system/deletion-protection: "data is protected; remove its label example.com/protected first"'
  - name: nor can a protected Namespace
    object:
      apiVersion: v1
      kind: Namespace
      metadata: {name: shop, labels: {example.com/protected: 'true'}}
      spec: {}
    operation: DELETE
    expect:
      rejections:
        - 'kubemod-system/deletion-protection: "shop is protected; remove its label example.com/protected first"'
  - name: one without the label can
    object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {}}
    operation: DELETE
  - name: the label can be removed
    object: {apiVersion: v1, kind: Secret, metadata: {name: key}, type: Opaque}
    oldObject:
      apiVersion: v1
      kind: Secret
      metadata: {name: key, labels: {example.com/protected: 'true'}}
      type: Opaque
  - name: a CronJob can be protected too
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web, labels: {example.com/protected: 'true'}}
      spec:
        schedule: '@daily'
        jobTemplate:
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    operation: DELETE
    expect:
      rejections:
        - 'kubemod-system/deletion-protection: "web is protected; remove its label example.com/protected first"'
