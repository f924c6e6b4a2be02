namespace: shop
tests:
  - name: saying nothing is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/pss-restricted-privilege-escalation: "container app must set securityContext.allowPrivilegeEscalation to false"'
  - name: false passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {allowPrivilegeEscalation: false}
  - name: a Windows Pod passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {os: {name: windows}, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
