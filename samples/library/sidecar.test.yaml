namespace: shop
tests:
  - name: a Pod that asks gets the sidecar
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {example.com/sidecar: 'true'}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {example.com/sidecar: 'true'}}
        spec:
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
          initContainers:
            - image: 'registry.example.com/log-shipper:1.4'
              name: log-shipper
              restartPolicy: Always
              securityContext: {readOnlyRootFilesystem: true}
              livenessProbe:
                tcpSocket:
                  port: 2020
              readinessProbe:
                tcpSocket:
                  port: 2020
  - name: a Pod that does not ask stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a container of that name stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {example.com/sidecar: 'true'}}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4'}
          - {name: log-shipper, image: 'registry.example.com/own:1'}
