namespace: shop
tests:
  - name: a Pod that asks gets the bundle
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {example.com/ca-bundle: 'true'}}
      spec:
        initContainers: [{name: setup, image: 'registry.example.com/shop/setup:2'}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {example.com/ca-bundle: 'true'}}
        spec:
          initContainers:
            - name: setup
              image: 'registry.example.com/shop/setup:2'
              volumeMounts: [{name: injected-ca-bundle, mountPath: /etc/ca-bundle, readOnly: true}]
              env: [{name: SSL_CERT_FILE, value: /etc/ca-bundle/ca.crt}]
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              volumeMounts: [{name: injected-ca-bundle, mountPath: /etc/ca-bundle, readOnly: true}]
              env: [{name: SSL_CERT_FILE, value: /etc/ca-bundle/ca.crt}]
          volumes: [{name: injected-ca-bundle, configMap: {name: ca-bundle}}]
  - name: a Pod that does not ask stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: the Pod's own volume and mount stay
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {example.com/ca-bundle: 'true'}}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            volumeMounts: [{name: ca-bundle, mountPath: /etc/ca-bundle}]
          - {name: tail, image: 'registry.example.com/shop/web:1.4'}
        volumes: [{name: ca-bundle, emptyDir: {}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
          annotations:
            example.com/ca-bundle: "true"
        spec:
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
              volumeMounts:
                - name: ca-bundle
                  mountPath: /etc/ca-bundle
            - name: tail
              image: registry.example.com/shop/web:1.4
              volumeMounts:
                - name: injected-ca-bundle
                  mountPath: /etc/ca-bundle
                  readOnly: true
              env:
                - name: SSL_CERT_FILE
                  value: /etc/ca-bundle/ca.crt
          volumes:
            - name: ca-bundle
              emptyDir: {}
            - name: injected-ca-bundle
              configMap:
                name: ca-bundle
