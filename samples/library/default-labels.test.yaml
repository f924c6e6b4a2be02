namespace: shop
tests:
  - name: a missing label is added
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
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, labels: {example.com/environment: production}}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a label that is set stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {example.com/environment: staging}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a ReplicaSet is a workload too
    object:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata:
          name: web
          labels:
            example.com/environment: production
        spec:
          selector:
            matchLabels:
              app: web
          template:
            metadata:
              labels:
                app: web
            spec:
              containers:
                - name: app
                  image: registry.example.com/shop/web:1.4
