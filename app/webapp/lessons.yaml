# The lessons of the playground, in order. The first of each type is also what an empty editor offers to start from.

- name: add-a-label
  type: Patch
  lesson:
    title: Add a label
    text: >-
      A rule has criteria under `match`. If they all hold, its `patch` changes the object.
    task: >-
      Change the label's value to `payments`. Then make the object a `Service`, and read in the trace why nothing happens.
    page: patch.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: team-label
      spec:
        type: Patch
        match:
          - select: $.kind
            matchValue: Pod
        patch:
          - op: add
            path: /metadata/labels/team
            value: shop
    resourceManifest: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: nginx:1.29

- name: refuse-a-pod
  type: Reject
  lesson:
    title: Reject an object
    text: >-
      A Reject rule refuses what it matches, so its criteria describe what is wrong. In a `select`, `$` is the object.
    task: >-
      Set `hostNetwork` to `false`. Or add `action: Warn` to the rule, which then only warns.
    page: reject.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: no-host-network
      spec:
        type: Reject
        match:
          - select: $.kind
            matchValue: Pod
          - select: $.spec.hostNetwork == true
        rejectMessage: Pods may not use the host's network
    resourceManifest: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        hostNetwork: true
        containers:
          - name: app
            image: nginx:1.29

- name: filter-a-list
  type: Patch
  lesson:
    title: Patch some items of a list
    text: >-
      An operation with a `select` runs once for each result. In a filter, `@` is the item. A path that begins with `./` lies
      below the result.
    task: >-
      Remove the tag from the image of `app`. Type `@.` in the filter to see what else a container has.
    page: selects.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: pull-latest
      spec:
        type: Patch
        match:
          - select: $.kind
            matchValue: Pod
        patch:
          - op: add
            select: '$.spec.containers[? imageTag(@.image) == "latest"]'
            path: ./imagePullPolicy
            value: Always
    resourceManifest: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: nginx:1.29
          - name: tail
            image: busybox:latest

- name: use-a-template
  type: Patch
  lesson:
    title: Compute a value
    text: >-
      Values and messages are Go templates with Sprig's functions, as in Helm. `.Target` is the object.
    task: >-
      Write `{{ .Target.metadata.name | upper }}`. Type `.Target.` to see the object's fields.
    page: templates.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: instance-label
      spec:
        type: Patch
        match:
          - select: $.kind
            matchValue: Pod
        patch:
          - op: add
            path: /metadata/labels/instance
            value: '{{ .Namespace }}-{{ .Target.metadata.name }}'
    resourceManifest: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: nginx:1.29

- name: merge-and-default
  type: Patch
  lesson:
    title: Add a sidecar, and set defaults
    text: >-
      `merge` finds the items of a list by name, so it never adds one twice. `default` sets only what is missing.
    task: >-
      Change `default` to `merge`, and see the CPU request of `app` change too.
    page: patch.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: logs-and-requests
      spec:
        type: Patch
        match:
          - select: $.kind
            matchValue: Pod
        patch:
          - op: default
            select: '$.spec.containers[*]'
            path: ./resources/requests
            value: {cpu: 100m, memory: 64Mi}
          - op: merge
            path: /spec/containers
            value:
              - name: logs
                image: fluent/fluent-bit:4.0
    resourceManifest: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: nginx:1.29
            resources:
              requests:
                cpu: 500m

- name: check-each-container
  type: Reject
  lesson:
    title: Check each container of each object
    text: >-
      With `forEach`, the criteria judge each item as `@`. `$.syntheticRefs.containers` holds the containers of any Pod or
      workload.
    task: >-
      Give `nightly` a memory limit. Or paste the output of `helm template` into Object.
    page: reject.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: memory-limits
      spec:
        type: Reject
        forEach: '$.syntheticRefs.containers[*]'
        match:
          - select: isUndefined(@.resources.limits.memory)
        rejectMessage: '{{ .SelectedItem.name }} needs a memory limit'
    resourceManifest: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
      spec:
        replicas: 2
        template:
          spec:
            containers:
              - name: app
                image: nginx:1.29
                resources:
                  limits: {memory: 128Mi}
      ---
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: nightly
      spec:
        template:
          spec:
            containers:
              - name: report
                image: busybox:1.37

- name: guard-an-update
  type: Reject
  lesson:
    title: Compare with the stored object, in CEL
    text: >-
      A criterion can be `cel` instead of a `select`. On an UPDATE, `oldObject` is what the Old object tab holds.
    task: >-
      Lower `replicas` to 4. Or leave it, and enter the group `ops` below the object.
    page: cel.md
  request:
    operation: UPDATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: scale-slowly
      spec:
        type: Reject
        admissionOperations: [UPDATE]
        match:
          - select: $.kind
            matchValue: Deployment
          - cel: object.spec.replicas > 2 * oldObject.spec.replicas
          - cel: '"ops" in request.userInfo.groups'
            negate: true
        rejectMessage: only ops may more than double the replicas
    resourceManifest: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
      spec:
        replicas: 10
        template:
          spec:
            containers:
              - name: app
                image: nginx:1.29
    oldResourceManifest: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
      spec:
        replicas: 2
        template:
          spec:
            containers:
              - name: app
                image: nginx:1.29

- name: look-up-an-object
  type: Patch
  lesson:
    title: Read another object
    text: >-
      `refs` looks up objects of the cluster. Here the Other objects tab stands in for the cluster.
    task: >-
      Change the `proxy` in Other objects. Then rename the ConfigMap, and the rule no longer matches.
    page: lookups.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: proxy
      spec:
        type: Patch
        refs:
          - as: settings
            apiVersion: v1
            kind: ConfigMap
            name: settings
        match:
          - select: $.kind
            matchValue: Pod
          - select: $.syntheticRefs.settings.data.proxy
        patch:
          - op: merge
            select: '$.spec.containers[*]'
            path: ./env
            value:
              - name: HTTPS_PROXY
                value: '{{ .Target.syntheticRefs.settings.data.proxy }}'
    resourceManifest: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: nginx:1.29
    objects: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: settings
      data:
        proxy: http://proxy.example.com:3128

- name: make-an-object
  type: Generate
  lesson:
    title: Generate an object
    text: >-
      A Generate rule keeps other objects for each object that it matches. That was the last lesson: the menu above has the
      rule library.
    task: >-
      Rename the Deployment. Or paste a Kyverno, Gatekeeper or Kubernetes policy into Rules, and convert it.
    page: generate.md
  request:
    operation: CREATE
    namespace: shop
    modRules: |
      apiVersion: api.kubemod.io/v1beta1
      kind: ModRule
      metadata:
        name: own-account
      spec:
        type: Generate
        match:
          - select: $.kind
            matchValue: Deployment
        generate:
          - object:
              apiVersion: v1
              kind: ServiceAccount
              metadata:
                name: '{{ .Target.metadata.name }}'
    resourceManifest: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
      spec:
        replicas: 2
        template:
          spec:
            containers:
              - name: app
                image: nginx:1.29
