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
        - 'kubemod-system/pdb-below-replicas: "minAvailable takes every replica of web, and so blocks every drain"'
  - name: so is a percentage that rounds up to all
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 67%, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable takes every replica of web, and so blocks every drain"'
  - name: so is a StatefulSet's only replica
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-below-replicas: "minAvailable takes every replica of db, and so blocks every drain"'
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
