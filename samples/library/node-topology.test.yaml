namespace: shop
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-1, labels: {topology.kubernetes.io/region: north, topology.kubernetes.io/zone: north-a}}
  - {apiVersion: v1, kind: Node, metadata: {name: node-2}}
tests:
  - name: a new Pod asks for its node
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {ref.kubemod.io/inject-node-ref: 'true'}}
        spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a Pod on a node gets its labels
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {nodeName: node-1, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {nodeName: node-1, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {topology.kubernetes.io/region: north, topology.kubernetes.io/zone: north-a}}
        spec: {nodeName: node-1, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a node without them gives nothing
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {nodeName: node-2, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a ReplicaSet's Pod keeps a label that it may be selected by
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
        labels: {topology.kubernetes.io/zone: north-b}
        ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: '1'}]
      spec: {nodeName: node-1, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
          labels:
            topology.kubernetes.io/zone: north-b
            topology.kubernetes.io/region: north
          ownerReferences:
            - apiVersion: apps/v1
              kind: ReplicaSet
              name: web
              uid: "1"
        spec:
          nodeName: node-1
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
