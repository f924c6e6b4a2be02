namespace: shop
tests:
  - name: the key joins the Pod's own
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        nodeSelector: {kubernetes.io/os: linux}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          nodeSelector: {kubernetes.io/os: linux, example.com/pool: apps}
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: a Pod may choose another pool
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        nodeSelector: {example.com/pool: gpu}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: a Pod that names its node stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {nodeName: node-1, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a DaemonSet's Pod stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: '1'}]}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a Pod may choose its pool by affinity
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: example.com/pool, operator: In, values: [gpu]}]}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: or its node
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-1]}]}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
