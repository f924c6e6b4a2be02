namespace: shop
tests:
  - name: a capability beyond the list is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: setup, image: 'registry.example.com/shop/setup:2'}]
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {capabilities: {add: [CHOWN, NET_ADMIN]}}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-capabilities: "container app must not add the capability NET_ADMIN"'
  - name: a listed one passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {capabilities: {add: [CHOWN]}}}
  - name: an update may keep one, but not add another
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
                securityContext: {capabilities: {add: [SYS_ADMIN, NET_ADMIN]}}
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
              - name: app
                image: 'registry.example.com/shop/web:1.4'
                securityContext: {capabilities: {add: [NET_ADMIN]}}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-capabilities: "container app must not add the capability SYS_ADMIN"'
