namespace: shop
objects:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: blog, namespace: blog}
    spec: {rules: [{host: blog.example.com}]}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web, namespace: shop}
    spec: {rules: [{host: shop.example.com}]}
tests:
  - name: another namespace's host is rejected
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: news}
      spec: {rules: [{host: news.example.com}, {host: blog.example.com}]}
    expect:
      rejections:
        - 'kubemod-system/ingress-unique-host: "another Ingress has the host blog.example.com"'
  - name: a namespace may share its own
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: canary}
      spec: {rules: [{host: shop.example.com}]}
  - name: unless that is turned off
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: canary}
      spec: {rules: [{host: shop.example.com}]}
    params: {shareInNamespace: false}
    expect:
      rejections:
        - 'kubemod-system/ingress-unique-host: "another Ingress has the host shop.example.com"'
  - name: an Ingress is no rival of its own
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web}
      spec: {rules: [{host: shop.example.com}]}
    params: {shareInNamespace: false}
  - name: an existing clash may stay
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: news}
      spec: {rules: [{host: blog.example.com}]}
    oldObject:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: news}
      spec: {rules: [{host: blog.example.com}]}
