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
