namespace: shop
tests:
  - name: a missing memory limit is rejected
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            initContainers: [{name: setup, image: 'registry.example.com/shop/setup:2'}]
            containers:
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 64Mi}}}
    expect:
      rejections:
        - 'kubemod-system/require-limits: "container setup must limit memory"'
  - name: the Pod's limit counts
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        resources: {limits: {memory: 64Mi}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: a cpu limit can be required
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 64Mi}}}]
    params: {cpu: true}
    expect:
      rejections:
        - 'kubemod-system/require-limits: "container app must limit cpu"'
  - name: a limit of 0 is none
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: '0'}}}]
    expect:
      rejections:
        - 'kubemod-system/require-limits: "container app must limit memory"'
  - name: an update may add one limit of two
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 64Mi}}}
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
    params: {cpu: true}
  - name: but not trade one for the other
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 1}}}]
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 64Mi}}}
    params: {cpu: true}
    expect:
      rejections:
        - 'kubemod-system/require-limits: "container app must limit memory"'
