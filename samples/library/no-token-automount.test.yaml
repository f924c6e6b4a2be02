namespace: shop
tests:
  - name: the token that the API server mounted is taken out
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        serviceAccountName: default
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            volumeMounts:
              - {name: cache, mountPath: /cache}
              - {name: kube-api-access-x7k2p, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}
        volumes:
          - {name: cache, emptyDir: {}}
          - {name: kube-api-access-x7k2p, projected: {sources: [{serviceAccountToken: {path: token}}]}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          serviceAccountName: default
          containers:
            - name: app
              image: 'registry.example.com/shop/web:1.4'
              volumeMounts: [{name: cache, mountPath: /cache}]
          volumes: [{name: cache, emptyDir: {}}]
          automountServiceAccountToken: false
  - name: a Pod that names no account runs as default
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
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
          automountServiceAccountToken: false
  - name: a Pod may ask for the token
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        automountServiceAccountToken: true
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
  - name: another account keeps it
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {serviceAccountName: operator, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: volumes that are only named like the token stay
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        serviceAccountName: default
        containers:
          - name: app
            image: 'registry.example.com/shop/web:1.4'
            volumeMounts: [{name: kube-api-access-config, mountPath: /a}, {name: kube-api-access-vault, mountPath: /b}]
        volumes:
          - {name: kube-api-access-config, configMap: {name: mine}}
          - {name: kube-api-access-vault, projected: {sources: [{serviceAccountToken: {path: token, audience: vault}}]}}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          serviceAccountName: default
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
              volumeMounts:
                - name: kube-api-access-config
                  mountPath: /a
                - name: kube-api-access-vault
                  mountPath: /b
          volumes:
            - name: kube-api-access-config
              configMap:
                name: mine
            - name: kube-api-access-vault
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                      audience: vault
          automountServiceAccountToken: false
  - name: the older name of the field counts
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {serviceAccount: operator, containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: an empty name is the default account
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {serviceAccountName: '', containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          serviceAccountName: ""
          containers:
            - name: app
              image: registry.example.com/shop/web:1.4
          automountServiceAccountToken: false
