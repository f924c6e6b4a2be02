namespace: shop
tests:
  - name: images of the listed registries go to their mirrors
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: setup, image: 'quay.io/shop/setup:2'}]
        containers: [{name: app, image: 'nginx:1.27'}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          initContainers: [{name: setup, image: 'mirror.example.com/quay/shop/setup:2'}]
          containers: [{name: app, image: 'mirror.example.com/docker/library/nginx:1.27'}]
  - name: other registries and the mirror itself stay
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'registry.example.com/shop/web:1.4'}
          - {name: proxy, image: 'mirror.example.com/docker/library/nginx:1.27'}
  - name: a running Pod keeps its image
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
  - name: a new image of a running Pod is mirrored
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.28'}]}
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'nginx:1.27'}]}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec: {containers: [{image: 'mirror.example.com/docker/library/nginx:1.28', name: app}]}
  - name: an image volume is pulled from the mirror
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: cache, emptyDir: {}}, {name: model, image: {reference: 'quay.io/shop/model:1'}}]
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
          volumes: [{name: cache, emptyDir: {}}, {name: model, image: {reference: 'mirror.example.com/quay/shop/model:1'}}]
  - name: Istio's placeholder stays, and so does an image that is never pulled
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: istio-proxy, image: 'auto'}, {name: app, image: 'web:dev', imagePullPolicy: Never}]}
  - name: a digest is kept, and a name that only looks alike is no placeholder
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: a, image: 'index.docker.io/nginx@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef'}
          - {name: b, image: 'auto:1'}
          - {name: c, image: 'quay.io:8443/shop/web:1'}
    expect:
      object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          containers:
            - name: a
              image: mirror.example.com/docker/library/nginx@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
            - name: b
              image: mirror.example.com/docker/library/auto:1
            - name: c
              image: quay.io:8443/shop/web:1
