namespace: shop
tests:
  - name: what is missing is filled in
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: setup, image: 'registry.example.com/shop/setup:2'}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', resources: {requests: {cpu: 500m}}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers:
            - name: setup
              image: 'registry.example.com/shop/setup:2'
              resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              resources: {requests: {cpu: 500m, memory: 128Mi}, limits: {memory: 512Mi}}
  - name: no limit is set below the request
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', resources: {requests: {memory: 1Gi}}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              resources: {requests: {memory: 1Gi, cpu: 100m}}
  - name: no request is set above the limit
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', resources: {limits: {cpu: 50m, memory: 64Mi}}}
  - name: a Pod with resources of its own stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        resources: {limits: {memory: 64Mi}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
