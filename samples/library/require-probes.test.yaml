namespace: shop
tests:
  - name: a missing probe is rejected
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', readinessProbe: {tcpSocket: {port: 80}}}
    expect:
      rejections:
        - 'kubemod-system/require-probes: "container app must have a livenessProbe"'
  - name: both probes pass, and an init container needs none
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
              - name: app
                image: 'registry.example.com/shop/web:1.4'
                readinessProbe: {tcpSocket: {port: 80}}
                livenessProbe: {tcpSocket: {port: 80}}
  - name: liveness can be left out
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', readinessProbe: {tcpSocket: {port: 80}}}
    params: {liveness: false}
  - name: a Job needs none
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: report}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a sidecar needs them
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: proxy, image: 'registry.example.com/shop/web:1.4', restartPolicy: Always}]
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', livenessProbe: {tcpSocket: {port: 80}}}
    expect:
      rejections:
        - 'kubemod-system/require-probes: "container proxy must have a readinessProbe and a livenessProbe"'
        - 'kubemod-system/require-probes: "container app must have a readinessProbe"'
  - name: an update may change one probe and go on lacking the other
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', readinessProbe: {tcpSocket: {port: 81}}}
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', readinessProbe: {tcpSocket: {port: 80}}}
  - name: but not take it away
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', readinessProbe: {tcpSocket: {port: 80}}}
    expect:
      rejections:
        - 'kubemod-system/require-probes: "container app must have a readinessProbe and a livenessProbe"'
  - name: an init container that becomes a sidecar needs them
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            initContainers: [{name: proxy, image: 'registry.example.com/shop/web:1.4', restartPolicy: Always}]
            containers:
              - name: app
                image: 'registry.example.com/shop/web:1.4'
                readinessProbe: {tcpSocket: {port: 80}}
                livenessProbe: {tcpSocket: {port: 80}}
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            initContainers: [{name: proxy, image: 'registry.example.com/shop/web:1.4'}]
            containers:
              - name: app
                image: 'registry.example.com/shop/web:1.4'
                readinessProbe: {tcpSocket: {port: 80}}
                livenessProbe: {tcpSocket: {port: 80}}
    expect:
      rejections:
        - 'kubemod-system/require-probes: "container proxy must have a readinessProbe and a livenessProbe"'
