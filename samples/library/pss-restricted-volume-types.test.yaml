namespace: shop
tests:
  - name: an NFS volume is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: data, nfs: {server: nfs.example.com, path: /data}}]
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-volume-types: "volume data must not be of type nfs"'
  - name: a claim and a volume without a type pass
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: cache}]
  - name: a source that is null counts as none
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: cache, emptyDir: null}]
