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
    expect: &budget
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
  - name: nor a canary, whose Pods are under the budget of its main workload
    objects:
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web-deployment, namespace: shop, labels: {admission.kubemod.io/generated-by: x}}
        spec: {selector: {matchLabels: {app: web}}}
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: canary}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web, track: canary}}
        template:
          metadata: {labels: {app: web, track: canary}}
          spec: {containers: [{name: app, image: 'app:2'}]}
  - name: nor the second of two with the same selector
    objects:
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: blue-deployment, namespace: shop, labels: {admission.kubemod.io/generated-by: x}}
        spec: {selector: {matchLabels: {app: web}}}
    object: *web
  - name: a workload keeps the budget that was made for it
    objects:
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web-deployment, namespace: shop, labels: {admission.kubemod.io/generated-by: x}}
        spec: {selector: {matchLabels: {app: web}}}
    object: *web
    expect: *budget
