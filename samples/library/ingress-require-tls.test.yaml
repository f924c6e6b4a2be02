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
