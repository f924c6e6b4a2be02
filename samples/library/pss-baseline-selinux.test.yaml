namespace: shop
tests:
  - name: a privileged type is rejected
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {seLinuxOptions: {type: spc_t}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-selinux: "seLinuxOptions must have no user or role, and no type but container_t, container_init_t, container_kvm_t, container_engine_t"'
  - name: so is a user
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {seLinuxOptions: {user: system_u}}
    expect:
      rejections:
        - 'kubemod-system/pss-baseline-selinux: "seLinuxOptions must have no user or role, and no type but container_t, container_init_t, container_kvm_t, container_engine_t"'
  - name: a container type and a level pass
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {seLinuxOptions: {type: container_t, level: 's0:c1'}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
