namespace: shop
tests:
  - name: a labelled Pod is spread
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {app.kubernetes.io/name: web}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {app.kubernetes.io/name: web}}
        spec:
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
          topologySpreadConstraints:
            - topologyKey: topology.kubernetes.io/zone
              maxSkew: 1
              whenUnsatisfiable: ScheduleAnyway
              labelSelector: {matchLabels: {app.kubernetes.io/name: web}}
            - topologyKey: kubernetes.io/hostname
              maxSkew: 1
              whenUnsatisfiable: ScheduleAnyway
              labelSelector: {matchLabels: {app.kubernetes.io/name: web}}
  - name: a Pod without the label stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a Pod with its own constraint stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {app.kubernetes.io/name: web}}
      spec:
        topologySpreadConstraints: [{topologyKey: rack, maxSkew: 2, whenUnsatisfiable: DoNotSchedule}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
