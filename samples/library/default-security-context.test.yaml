namespace: shop
tests:
  - name: a plain Pod becomes restricted
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  - name: what a Pod asks for stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        securityContext: {seccompProfile: {type: Localhost, localhostProfile: web.json}}
        initContainers:
          - {name: setup, image: 'registry.example.com/shop/setup:2', securityContext: {privileged: true}}
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            securityContext: {runAsUser: 0, capabilities: {drop: [NET_RAW]}}
          - name: fuse
            image: 'registry.example.com/fuse:3'
            securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          securityContext: {seccompProfile: {type: Localhost, localhostProfile: web.json}}
          initContainers:
            - {name: setup, image: 'registry.example.com/shop/setup:2', securityContext: {privileged: true}}
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              securityContext: {runAsUser: 0, capabilities: {drop: [NET_RAW]}, allowPrivilegeEscalation: false}
            - name: fuse
              image: 'registry.example.com/fuse:3'
              securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}
  - name: the old seccomp annotation is not contradicted
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/web.json}}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/web.json}}
        spec:
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          securityContext: {runAsNonRoot: true}
  - name: a Windows Pod stays
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {os: {name: windows}, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a privileged Pod may still run as root
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: cni, image: 'registry.example.com/cni:3', securityContext: {privileged: true}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: cni, image: 'registry.example.com/cni:3', securityContext: {privileged: true}}]
          securityContext: {seccompProfile: {type: RuntimeDefault}}
