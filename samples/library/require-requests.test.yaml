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
        - 'kubemod-system/require-requests: "container app must request memory"'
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
  - name: a request of 0 is none, whatever the limit
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            resources: {requests: {cpu: 0, memory: 0Mi}, limits: {cpu: 1}}
    expect:
      rejections:
        - 'kubemod-system/require-requests: "container app must request cpu and memory"'
  - name: nor is the Pod's
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        resources: {requests: {cpu: 0, memory: 64Mi}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/require-requests: "container app must request cpu"'
  - name: an update may add one request of two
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {requests: {cpu: 100m}}}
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
  - name: but not take one away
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {requests: {cpu: 100m}}}
    expect:
      rejections:
        - 'kubemod-system/require-requests: "container app must request cpu and memory"'
  - name: nor the Pod's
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
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            resources: {requests: {cpu: 1, memory: 64Mi}}
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/require-requests: "container app must request cpu and memory"'
