namespace: shop
tests:
  - name: a host port is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', ports: [{containerPort: 8080, hostPort: 80}]}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-ports: "container app must not use the host port 80"'
  - name: a container port passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            ports: [{containerPort: 8080}, {containerPort: 8081, hostPort: 0}]
  - name: an allowed port passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', ports: [{containerPort: 8080, hostPort: 80}]}
    params: {allowed: [80]}
