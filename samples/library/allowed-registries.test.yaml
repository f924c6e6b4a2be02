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
