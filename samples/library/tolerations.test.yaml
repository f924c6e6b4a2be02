namespace: shop
tests:
  - name: the toleration joins the Pod's own
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        tolerations:
          - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          tolerations:
            - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
            - {effect: NoSchedule, key: example.com/pool, operator: Equal, value: apps}
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: a Pod that has it stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        tolerations: [{key: example.com/pool, operator: Equal, value: apps, effect: NoSchedule}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
