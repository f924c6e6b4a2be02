namespace: shop
tests:
  - name: Unconfined is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {seccompProfile: {type: Unconfined}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-seccomp: "seccompProfile.type must be RuntimeDefault or Localhost, not Unconfined"'
  - name: no profile passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: an update may not spread it to another container
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            initContainers:
              - name: setup
                image: 'registry.example.com/shop/setup:2'
                securityContext: {seccompProfile: {type: Unconfined}}
            containers:
              - name: app
                image: 'registry.example.com/shop/web:1.4'
                securityContext: {seccompProfile: {type: Unconfined}}
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - name: app
                image: 'registry.example.com/shop/web:1.4'
                securityContext: {seccompProfile: {type: Unconfined}}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-seccomp: "seccompProfile.type must be RuntimeDefault or Localhost, not Unconfined"'
