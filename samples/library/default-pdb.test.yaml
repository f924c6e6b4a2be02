namespace: shop
tests:
  - name: several replicas get a budget
    object: &web
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'app:1'}]}
    expect:
      generated:
        - apiVersion: policy/v1
          kind: PodDisruptionBudget
          metadata: {name: web-deployment, namespace: shop}
          spec: {selector: {matchLabels: {app: web}}, maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow}
  - name: one replica does not
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: 'app:1'}]}
  - name: nor does a workload that has its own
    objects:
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: own, namespace: shop}, spec: {selector: {matchLabels: {app: web}}}}
    object: *web
