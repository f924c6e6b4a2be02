namespace: shop
tests:
  - name: a host without TLS is rejected
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec:
        tls: [{hosts: [shop.example.com], secretName: shop}]
        rules: [{host: shop.example.com}, {host: admin.example.com}]
    expect:
      rejections:
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover admin.example.com"'
  - name: so is a default backend without TLS
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
    expect:
      rejections:
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover this Ingress"'
  - name: a listed host passes
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {tls: [{hosts: [shop.example.com], secretName: shop}], rules: [{host: shop.example.com}]}
  - name: an existing host may stay
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: shop.example.com}]}
    oldObject:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: shop.example.com}]}
  - name: a wildcard covers one level
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec:
        tls: [{secretName: other}, {hosts: ['*.example.com'], secretName: all}]
        rules: [{host: shop.example.com}, {host: eu.shop.example.com}, {host: example.com}, {host: intranet}]
    expect:
      rejections:
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover eu.shop.example.com"'
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover example.com"'
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover intranet"'
  - name: an ACME challenge needs no TLS, but what is beside it does
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec:
        rules:
          - host: shop.example.com
            http:
              paths:
                - path: /.well-known/acme-challenge/x7-K_2p
                  pathType: Exact
                  backend: {service: {name: solver, port: {number: 8089}}}
          - host: blog.example.com
            http:
              paths:
                - path: /.well-known/acme-challenge/x7-K_2p
                  pathType: Exact
                  backend: {service: {name: solver, port: {number: 8089}}}
                - pathType: ImplementationSpecific
                  backend: {service: {name: blog, port: {number: 80}}}
    expect:
      rejections:
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover blog.example.com"'
  - name: an old default backend may change
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {defaultBackend: {service: {name: next, port: {number: 80}}}}
    oldObject:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
  - name: but an old host may not give way to one
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
    oldObject:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: shop.example.com}]}
    expect:
      rejections:
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover this Ingress"'
  - name: nor may it lose its TLS
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
    oldObject:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {defaultBackend: {service: {name: web, port: {number: 80}}}, tls: [{secretName: web}]}
    expect:
      rejections:
        - 'kubemod-system/ingress-require-tls: "spec.tls must cover this Ingress"'
