namespace: shop
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: {replicas: 3, selector: {matchLabels: {app: web}}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec: {replicas: 1, selector: {matchLabels: {app: db}}}
tests:
  - name: minAvailable of all replicas is rejected
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 3, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 3 takes every replica that this budget selects, and so blocks every drain"'
  - name: so is a percentage that rounds up to all
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 67%, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 67% takes every replica that this budget selects, and so blocks every drain"'
  - name: so is a StatefulSet's only replica
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 1 takes every replica that this budget selects, and so blocks every drain"'
  - name: one fewer passes
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}
  - name: a lower percentage passes
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 66%, selector: {matchLabels: {app: web}}}
  - name: maxUnavailable passes
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {maxUnavailable: 1, selector: {matchLabels: {app: db}}}
  - name: a budget may select by fewer labels, or by others of the Pods'
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 2, selector: {matchLabels: {team: shop}}}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: api}
        spec:
          replicas: 2
          selector: {matchLabels: {app: api, tier: back}}
          template: {metadata: {labels: {app: api, tier: back, team: shop}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 2 takes every replica that this budget selects, and so blocks every drain"'
  - name: or by expressions
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec:
        minAvailable: 2
        selector:
          matchExpressions:
            - {key: app, operator: NotIn, values: [web]}
            - {key: tier, operator: Exists}
            - {key: canary, operator: DoesNotExist}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: api}
        spec:
          replicas: 2
          selector: {matchLabels: {app: api, tier: back}}
          template: {metadata: {labels: {app: api, tier: back, team: shop}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 2 takes every replica that this budget selects, and so blocks every drain"'
  - name: the replicas of several workloads count together
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 3, selector: {matchExpressions: [{key: app, operator: In, values: [web, db]}]}}
  - name: an empty selector takes them all
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 4, selector: {}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 4 takes every replica that this budget selects, and so blocks every drain"'
  - name: a budget that selects nothing passes
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 4, selector: {matchLabels: {app: web, tier: none}}}
  - name: an update may lower minAvailable and still take all
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 4, selector: {matchLabels: {app: web}}}
    oldObject:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 5, selector: {matchLabels: {app: web}}}
  - name: but not raise it
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 5, selector: {matchLabels: {app: web}}}
    oldObject:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 4, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 5 takes every replica that this budget selects, and so blocks every drain"'
  - name: nor turn to another workload
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 4, selector: {matchLabels: {app: db}}}
    oldObject:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 4, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable of 4 takes every replica that this budget selects, and so blocks every drain"'
