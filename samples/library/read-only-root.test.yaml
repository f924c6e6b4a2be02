namespace: shop
tests:
  - name: a writable root is rejected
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
        - 'kubemod-system/read-only-root: "container app must set securityContext.readOnlyRootFilesystem to true"'
  - name: a read-only root passes, and so does a debug container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {readOnlyRootFilesystem: true}}
        ephemeralContainers: [{name: debug, image: 'registry.example.com/debug:1'}]
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {readOnlyRootFilesystem: true}}
  - name: a Pod for Windows nodes passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        nodeSelector: {kubernetes.io/os: windows}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
