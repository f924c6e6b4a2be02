namespace: shop
tests:
  - name: each shared namespace is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {hostNetwork: true, hostPID: true, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-namespaces: "hostNetwork must not be true"'
        - 'kubemod-system/pss-baseline-host-namespaces: "hostPID must not be true"'
  - name: false passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {hostIPC: false, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: an update may keep one, but not add another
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
            hostIPC: true
            containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {hostNetwork: true, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-host-namespaces: "hostIPC must not be true"'
