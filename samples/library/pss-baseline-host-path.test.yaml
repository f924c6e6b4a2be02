namespace: shop
tests:
  - name: a hostPath is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-path: "volume logs must not be a hostPath"'
  - name: an emptyDir passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: logs, emptyDir: {}}]
  - name: an update may not change the path
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
            volumes: [{name: logs, hostPath: {path: /}}]
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
            volumes: [{name: logs, hostPath: {path: /var/log}}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-path: "volume logs must not be a hostPath"'
