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
              securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}, runAsNonRoot: true}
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
  - name: so does one that only selects Windows nodes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        nodeSelector: {kubernetes.io/os: windows}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: a container that adds all capabilities keeps them
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4', securityContext: {capabilities: {add: [ALL]}}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
              securityContext:
                capabilities:
                  add:
                    - ALL
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
  - name: a Pod in a user namespace may run as root
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {hostUsers: false, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          hostUsers: false
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
          securityContext:
            seccompProfile:
              type: RuntimeDefault
  - name: the neighbours of a root container may not
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers:
          - {name: setup, image: 'registry.example.com/shop/web:1.4', securityContext: {runAsUser: 0}}
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          initContainers:
            - name: setup
              image: registry.example.com/shop/web:1.4
              securityContext:
                runAsUser: 0
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
          securityContext:
            seccompProfile:
              type: RuntimeDefault
  - name: the debug container of an older Pod gets every setting
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        ephemeralContainers: [{name: debug, image: 'registry.example.com/shop/web:1.4'}]
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
          ephemeralContainers:
            - name: debug
              image: registry.example.com/shop/web:1.4
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
