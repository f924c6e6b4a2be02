namespace: shop
objects:
  - apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: {name: standard}
    value: 1000
    preemptionPolicy: Never
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: batch}, value: 10}
tests:
  - name: a Pod without a class gets it
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        priority: 0
        preemptionPolicy: PreemptLowerPriority
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          priority: 1000
          preemptionPolicy: Never
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
          priorityClassName: standard
  - name: a Pod keeps its own class
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {priorityClassName: batch, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a class that does not exist is not given
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    params: {name: missing}
