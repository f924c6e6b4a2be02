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
        - 'kubemod-system/max-resources: "container app must not exceed 8Gi memory"'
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
        - 'kubemod-system/max-resources: "the Pod must not exceed 4 cpu"'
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
        - 'kubemod-system/max-resources: "container app must not exceed 8Gi memory"'
  - name: but it may lower one without reaching the cap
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 12Gi}}}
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
  - name: or keep one, in other units, while another value changes
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web}
      spec:
        schedule: '@daily'
        jobTemplate:
          spec:
            template:
              spec:
                restartPolicy: Never
                initContainers:
                  - {name: setup, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 2, memory: 16384Mi}}}
                containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    oldObject:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web}
      spec:
        schedule: '@daily'
        jobTemplate:
          spec:
            template:
              spec:
                restartPolicy: Never
                initContainers:
                  - {name: setup, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 1, memory: 16Gi}}}
                containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: lowering one value does not pay for raising another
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 8, memory: 8Gi}}}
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 6, memory: 16Gi}}}
    expect:
      rejections:
        - 'kubemod-system/max-resources: "container app must not exceed 4 cpu"'
  - name: an excess belongs to its container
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
              - {name: cache, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 10Gi}}}
              - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {memory: 12Gi}}}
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
        - 'kubemod-system/max-resources: "container cache must not exceed 8Gi memory"'
  - name: the Pod's own excess may be lowered too
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            resources: {limits: {cpu: 6}}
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
            resources: {limits: {cpu: 8}}
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: decimal units and fractions count
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 4.5, memory: 9G}}}
          - {name: tail, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 0.5, memory: 8.5G}}}
    expect:
      rejections:
        - 'kubemod-system/max-resources: "container app must not exceed 4 cpu and 8Gi memory"'
  - name: a request may be set below the old limit that stood in for it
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
                resources: {requests: {memory: 12Gi}, limits: {memory: 16Gi}}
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
