namespace: shop
tests:
  - name: a probe or hook with a host is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            livenessProbe: {httpGet: {host: db.example.com, port: 80}}
            lifecycle: {preStop: {httpGet: {host: db.example.com, port: 80}}}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-probes: "container app must not name a host in its livenessProbe"'
        - 'kubemod-system/pss-baseline-host-probes: "container app must not name a host in its lifecycle"'
  - name: a Host header passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: host, value: shop.example.com}]}}
