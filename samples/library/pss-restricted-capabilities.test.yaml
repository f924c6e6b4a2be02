namespace: shop
tests:
  - name: dropping nothing is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-capabilities: "container app must drop ALL capabilities, and may add NET_BIND_SERVICE"'
  - name: so is adding one back
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {capabilities: {drop: [ALL], add: [CHOWN]}}
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-capabilities: "container app must drop ALL capabilities, and may add NET_BIND_SERVICE"'
  - name: NET_BIND_SERVICE passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
  - name: an update may give up one capability of two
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
              - {name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {capabilities: {add: [NET_RAW]}}}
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
                securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW]}}
  - name: but not trade it for another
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
                securityContext: {capabilities: {add: [NET_RAW, SYS_TIME]}}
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
                securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW]}}
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-capabilities: "container app must drop ALL capabilities, and may add NET_BIND_SERVICE"'
