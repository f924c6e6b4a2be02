namespace: shop
tests:
  - name: latest is rejected, and so is no tag
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        initContainers: [{name: setup, image: 'registry.example.com:5000/setup'}]
        containers: [{name: app, image: 'nginx:latest'}]
    expect:
      rejections:
        - 'kubemod-system/no-latest-tag: "the image registry.example.com:5000/setup must have a fixed tag or a digest"'
        - 'kubemod-system/no-latest-tag: "the image nginx:latest must have a fixed tag or a digest"'
  - name: a version passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec: {containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]}
  - name: a digest passes
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            image: 'nginx:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef'
  - name: an image volume counts
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers: [{name: app, image: 'registry.example.com/shop/web:1.4'}]
        volumes: [{name: model, image: {reference: 'registry.example.com:5000/model'}}]
    expect:
      rejections:
        - 'kubemod-system/no-latest-tag: "the image registry.example.com:5000/model must have a fixed tag or a digest"'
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
  - name: a CronJob counts, and a tag that only begins with latest does not
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: web}
      spec:
        schedule: '@daily'
        jobTemplate:
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{name: a, image: 'nginx'}, {name: b, image: 'nginx:latest-1.27'}]
    expect:
      rejections:
        - 'kubemod-system/no-latest-tag: "the image nginx must have a fixed tag or a digest"'
