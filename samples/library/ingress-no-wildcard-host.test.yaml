namespace: shop
tests:
  - name: a wildcard is rejected
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: '*.example.com'}]}
    expect:
      rejections:
        - 'kubemod-system/ingress-no-wildcard-host: "a rule must name one host, not *.example.com"'
  - name: so is a rule without a host
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec:
        rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
    expect:
      rejections:
        - 'kubemod-system/ingress-no-wildcard-host: "a rule must name one host, not all of them"'
  - name: one host passes
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: shop.example.com}]}
  - name: an allowed wildcard passes
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: '*.preview.example.com'}]}
    params: {allowed: ['*.preview.example.com']}
  - name: a default backend alone catches every host
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec:
        defaultBackend: {service: {name: web, port: {number: 80}}}
    expect:
      rejections:
        - 'kubemod-system/ingress-no-wildcard-host: "a rule must name one host, not all of them"'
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
        - 'kubemod-system/ingress-no-wildcard-host: "a rule must name one host, not all of them"'
