namespace: shop
tests:
  - name: a privileged container is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {privileged: true}}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-privileged: "container app must not be privileged"'
  - name: so is a debug container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        ephemeralContainers:
          - {name: debug, image: 'registry.example.com/debug:1', securityContext: {privileged: true}}
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-privileged: "container debug must not be privileged"'
  - name: an ordinary container passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {privileged: false}}]
  - name: an existing one may stay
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {privileged: true}}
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {privileged: true}}
