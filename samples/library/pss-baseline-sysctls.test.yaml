namespace: shop
tests:
  - name: an unsafe sysctl is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {sysctls: [{name: kernel.msgmax, value: '65536'}]}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-sysctls: "the sysctl kernel.msgmax is not allowed"'
  - name: a safe one passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: '1'}]}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
