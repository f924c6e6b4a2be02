namespace: shop
tests:
  - name: a limit above the cap is rejected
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 16Gi}}}
    expect:
      rejections:
        - 'kubemod-system/max-resources: "containers.0.limits must not exceed 4 cpu and 8Gi of memory"'
  - name: so is a request of the whole Pod
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        resources: {requests: {cpu: 4001m}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/max-resources: "requests must not exceed 4 cpu and 8Gi of memory"'
  - name: the cap itself passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            resources: {limits: {cpu: 4000m, memory: 8192Mi}}
  - name: an update may not raise an old excess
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 32Gi}}}
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 16Gi}}}
    expect:
      rejections:
        - 'kubemod-system/max-resources: "containers.0.limits must not exceed 4 cpu and 8Gi of memory"'
