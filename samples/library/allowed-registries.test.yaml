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
