namespace: shop
tests:
  - name: the variables join the container's own
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4', env: [{name: NO_PROXY, value: '*'}]}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              env:
                - {name: NO_PROXY, value: '*'}
                - {name: HTTP_PROXY, value: 'http://proxy.example.com:3128'}
                - {name: HTTPS_PROXY, value: 'http://proxy.example.com:3128'}
                - {name: http_proxy, value: "http://proxy.example.com:3128"}
                - {name: https_proxy, value: "http://proxy.example.com:3128"}
  - name: a variable from a Secret stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            env: [{name: HTTP_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url}}}]
    params: {env: [{name: HTTP_PROXY, value: 'http://proxy.example.com'}]}
  - name: the API server is reached directly
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              env:
                - {name: HTTP_PROXY, value: 'http://proxy.example.com:3128'}
                - {name: HTTPS_PROXY, value: 'http://proxy.example.com:3128'}
                - name: NO_PROXY
                  value: 'localhost,127.0.0.1,::1,.svc,.cluster.local,$(KUBERNETES_SERVICE_HOST),169.254.169.254,169.254.0.0/16,10.0.0.0/8'
                - name: http_proxy
                  value: http://proxy.example.com:3128
                - name: https_proxy
                  value: http://proxy.example.com:3128
                - name: no_proxy
                  value: localhost,127.0.0.1,::1,.svc,.cluster.local,$(KUBERNETES_SERVICE_HOST),169.254.169.254,169.254.0.0/16,10.0.0.0/8
  - name: so does one that is empty, or in the other case
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            env: [{name: HTTP_PROXY}, {name: https_proxy, value: ''}, {name: no_proxy, value: '*'}]
