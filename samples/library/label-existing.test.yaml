namespace: shop
tests:
  - name: a Deployment is labelled
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'app:1'}]}
    expect:
      generated:
        - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop, labels: {example.com/cluster: production}}}
  - name: another kind is not
    object: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
