namespace: shop
tests:
  - name: an image from Docker Hub is rejected
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'nginx:1.27'}]}}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image nginx:1.27 must come from registry.example.com or mirror.example.com"'
  - name: so is a host that only looks alike
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com.example.org/app:1'}]}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image registry.example.com.example.org/app:1 must come from registry.example.com or mirror.example.com"'
  - name: a listed registry passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: an existing image may stay
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'nginx:1.27'}]}}
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'nginx:1.27'}]}}
  - name: but not change to another
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'nginx:1.28'}]}}
    oldObject:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'nginx:1.27'}]}}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image nginx:1.28 must come from registry.example.com or mirror.example.com"'
  - name: init containers count
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: setup, image: 'busybox:1'}]
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image busybox:1 must come from registry.example.com or mirror.example.com"'
  - name: so do debug containers
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        ephemeralContainers: [{name: debug, image: 'alpine:3'}]
    oldObject:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image alpine:3 must come from registry.example.com or mirror.example.com"'
  - name: so do image volumes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes:
          - {name: tools, image: {reference: 'quay.io/tools:1'}}
          - {name: model, image: {reference: 'registry.example.com/model:1'}}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image quay.io/tools:1 must come from registry.example.com or mirror.example.com"'
  - name: a path allows only what is below it
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: app, image: 'ghcr.io/shop/web:1'}
          - {name: other, image: 'ghcr.io/shoplifter/web:1'}
        volumes: [{name: model, image: {reference: 'ghcr.io/shop/model:1'}}]
    params: {registries: [ghcr.io/shop]}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image ghcr.io/shoplifter/web:1 must come from ghcr.io/shop"'
  - name: a path in Docker Hub allows each way to write it
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: a, image: 'nginx:1.27'}
          - {name: b, image: 'docker.io/nginx'}
          - {name: c, image: 'index.docker.io/shop/web:1'}
          - {name: d, image: 'shop/web:1'}
          - {name: e, image: 'other/web:1'}
    params: {registries: [docker.io/library, docker.io/shop]}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image other/web:1 must come from docker.io/library or docker.io/shop"'
  - name: an entry may be one repository, end in a slash or have capitals
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: a, image: 'ghcr.io/shop/web:1'}
          - {name: b, image: 'GHCR.io/shop/web@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef'}
          - {name: c, image: 'ghcr.io/shop/web-next:1'}
          - {name: d, image: 'quay.io/shop/web:1'}
    params: {registries: [ghcr.io/shop/web, Quay.io/]}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image ghcr.io/shop/web-next:1 must come from ghcr.io/shop/web or Quay.io/"'
  - name: a port is part of the host
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - {name: a, image: 'localhost:5000/shop/web:1'}
          - {name: b, image: 'localhost:5001/shop/web:1'}
          - {name: c, image: 'localhost/shop/web:1'}
    params: {registries: ['localhost:5000/shop']}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image localhost:5001/shop/web:1 must come from localhost:5000/shop"'
        - 'kubemod-system/allowed-registries: "the image localhost/shop/web:1 must come from localhost:5000/shop"'
  - name: Istio's placeholder passes
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: istio-proxy, image: 'auto'}]
  - name: but not in another container
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'auto'}]}
    expect:
      rejections:
        - 'kubemod-system/allowed-registries: "the image auto must come from registry.example.com or mirror.example.com"'
