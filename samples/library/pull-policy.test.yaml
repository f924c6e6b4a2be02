namespace: shop
tests:
  - name: every container gets the policy
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: setup, image: 'registry.example.com/shop/setup:2'}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', imagePullPolicy: IfNotPresent}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers: [{name: setup, image: 'registry.example.com/shop/setup:2', imagePullPolicy: Always}]
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4', imagePullPolicy: Always}]
  - name: a running Pod stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4', imagePullPolicy: IfNotPresent}]}
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4', imagePullPolicy: IfNotPresent}]}
  - name: an image volume gets it too
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: model, image: {reference: 'registry.example.com/model:1'}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
              imagePullPolicy: Always
          volumes:
            - name: model
              image:
                reference: registry.example.com/model:1
                pullPolicy: Always
