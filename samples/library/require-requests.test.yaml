namespace: shop
tests:
  - name: a missing request is rejected
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4', resources: {requests: {cpu: 100m}}}]
    expect:
      rejections:
        - 'kubemod-system/require-requests: "container app must request cpu and memory"'
  - name: a limit counts as the request
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - name: app
                image: 'registry.example.com/shop/web:1.4'
                resources: {requests: {cpu: 100m}, limits: {memory: 64Mi}}
  - name: so do the Pod's requests
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        resources: {requests: {cpu: 100m, memory: 64Mi}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
