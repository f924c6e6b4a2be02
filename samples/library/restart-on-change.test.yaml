namespace: shop
objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {colour: red}}
tests:
  - name: at first the digest is only noted
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, annotations: {example.com/restart-on-change: 'true'}}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'app:1', envFrom: [{configMapRef: {name: settings}}]}]}
    expect:
      generated:
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: shop, annotations: {example.com/latest-config: 'ee71fd4cd6', example.com/first-config: 'ee71fd4cd6'}}
  - name: a workload without the annotation is left alone
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'app:1', envFrom: [{configMapRef: {name: settings}}]}]}
  - name: it waits for a missing ConfigMap
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, annotations: {example.com/restart-on-change: 'true'}}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'app:1', envFrom: [{configMapRef: {name: settings}}, {configMapRef: {name: gone}}]}]}
  - name: and for a missing Secret
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, annotations: {example.com/restart-on-change: 'true'}}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'app:1'}], volumes: [{name: v, secret: {secretName: gone}}]}
  - name: but not for an optional one
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, annotations: {example.com/restart-on-change: 'true'}}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: 'app:1', envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: gone, optional: true}}]}]
    expect:
      generated:
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: shop, annotations: {example.com/latest-config: 'ee71fd4cd6', example.com/first-config: 'ee71fd4cd6'}}
