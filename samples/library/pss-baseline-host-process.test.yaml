namespace: shop
tests:
  - name: a HostProcess container is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        hostNetwork: true
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {windowsOptions: {hostProcess: true}}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-process: "windowsOptions.hostProcess must not be true"'
  - name: so is the setting on a workload's Pods
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            hostNetwork: true
            securityContext: {windowsOptions: {hostProcess: true}}
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-process: "windowsOptions.hostProcess must not be true"'
  - name: false passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {windowsOptions: {hostProcess: false}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
