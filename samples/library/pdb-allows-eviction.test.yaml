namespace: shop
tests:
  - name: maxUnavailable of 0 is rejected
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-allows-eviction: "this budget allows no eviction, and so blocks every drain"'
  - name: so is 0%
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {maxUnavailable: 0%, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-allows-eviction: "this budget allows no eviction, and so blocks every drain"'
  - name: so is minAvailable of 100%
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 100%, selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-allows-eviction: "this budget allows no eviction, and so blocks every drain"'
  - name: maxUnavailable of 10% passes
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {maxUnavailable: 10%, selector: {matchLabels: {app: web}}}
  - name: minAvailable of 100 Pods passes
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 100, selector: {matchLabels: {app: web}}}
  - name: a budget with neither field is rejected
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {selector: {matchLabels: {app: web}}}
    expect:
      rejections:
        - 'kubemod-system/pdb-allows-eviction: "this budget allows no eviction, and so blocks every drain"'
  - name: minAvailable of 0 passes
    object:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 0, selector: {matchLabels: {app: web}}}
