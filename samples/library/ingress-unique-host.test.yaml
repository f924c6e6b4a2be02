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
  - name: a host under another namespace's wildcard is rejected, one level deep
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: login}
      spec: {rules: [{host: login.apps.example.com}, {host: eu.login.apps.example.com}, {host: apps.example.com}]}
    objects:
      - apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: apps, namespace: blog}
        spec: {rules: [{host: '*.apps.example.com'}]}
    expect:
      rejections:
        - 'kubemod-system/ingress-unique-host: "another Ingress has the host login.apps.example.com"'
  - name: so is a wildcard over another namespace's host
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: all}
      spec: {rules: [{host: '*.example.com'}, {host: '*.blog.example.com'}]}
    expect:
      rejections:
        - 'kubemod-system/ingress-unique-host: "another Ingress has a host under *.example.com"'
  - name: an update may keep a host under a wildcard, but not add another
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: login}
      spec: {rules: [{host: a.apps.example.com}, {host: b.apps.example.com}]}
    oldObject:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: login}
      spec: {rules: [{host: a.apps.example.com}]}
    objects:
      - apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: apps, namespace: blog}
        spec: {rules: [{host: '*.apps.example.com'}]}
    expect:
      rejections:
        - 'kubemod-system/ingress-unique-host: "another Ingress has the host b.apps.example.com"'
