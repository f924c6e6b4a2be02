a merge with anchors:
  kyverno:
    mutate:
      patchStrategicMerge:
        metadata: {labels: {+(tier): low, owner: "{{ request.namespace }}"}}
        spec:
          +(securityContext): {runAsUser: 1}
          tolerations: [{key: spot}]
          initContainers: [{name: first, image: first}]
          containers: [{(image): "*:edge", imagePullPolicy: Always, resources: {limits: {+(cpu): "1"}}}]
  checks:
    - given:
        metadata: {labels: {tier: high}}
        spec:
          securityContext: {fsGroup: 2}
          tolerations: [{key: old}]
          initContainers: [{name: own}]
          containers: [{name: a, image: "a:edge"}, {name: b, image: b}]
      patched:
        metadata: {labels: {tier: high, owner: default}}
        spec:
          securityContext: {fsGroup: 2}
          tolerations: [{key: spot}]
          initContainers: [{name: first, image: first}, {name: own}]
          containers: [{name: a, image: "a:edge", imagePullPolicy: Always, resources: {limits: {cpu: "1"}}}, {name: b, image: b}]
a workload gets the patch in its template:
  kyverno: {mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}, spec: {(hostNetwork): true}}}}
  checks:
    - given: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {hostNetwork: true}}}}
      patched: {apiVersion: apps/v1, kind: Deployment, spec: {template: {metadata: {labels: {a: b}}, spec: {hostNetwork: true}}}}
    - allows: {}
foreach by name:
  kyverno:
    mutate:
      foreach:
        - list: request.object.spec.[initContainers, containers][]
          preconditions: [{key: "{{ element.name }}", operator: NotEquals, value: b}]
          patchStrategicMerge: {spec: {containers: [{(name): "{{ element.name }}", +(workingDir): "/{{ element.name }}"}]}}
  checks:
    - given: {spec: {initContainers: [{name: i}], containers: [{name: a}, {name: b}, {name: c, workingDir: /own}]}}
      patched: {spec: {initContainers: [{name: i}], containers: [{name: a, workingDir: /a}, {name: b}, {name: c, workingDir: /own}]}}
a JSON patch keeps its types:
  kyverno:
    match: {resources: {kinds: [shop.io/v1/Cart]}}
    mutate:
      patchesJson6902: |-
        - {op: add, path: /spec/text, value: "{{ request.object.spec.size }}"}
        - op: add
          path: /spec/copy
          value: {{ request.object.spec.size }}
        - {op: add, path: /spec/a~1b, value: "true"}
        - {op: add, path: /spec/braces, value: '\{{ .Secret }}'}
        - {op: remove, path: /spec/none}
  checks:
    - given: {apiVersion: shop.io/v1, kind: Cart, spec: {size: 2}}
      patched: {apiVersion: shop.io/v1, kind: Cart, spec: {size: 2, text: "2", copy: 2, a/b: "true", braces: '{{ .Secret }}'}}
mutations run in their order:
  sources:
    - apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: p}
      spec:
        rules:
          - {name: z, match: &pods {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {hostname: h}}}}
          - {name: a, match: *pods, mutate: {patchStrategicMerge: {spec: {(hostname): h, subdomain: s}}}}
  checks: [{given: {}, patched: {spec: {hostname: h, subdomain: s}}}]
removing in ascending order:
  kyverno: {mutate: {foreach: [{list: request.object.spec.volumes, patchesJson6902: '[{op: remove, path: "/spec/volumes/{{ elementIndex }}"}]'}]}}
  refused: only as a remove with order
other objects:
  kyverno: {mutate: {targets: [{kind: Secret}], patchStrategicMerge: {}}}
  refused: 'mutate.targets: changing other objects'
generate:
  kyverno:
    match: &namespaces {resources: {kinds: [Namespace]}}
    generate:
      apiVersion: v1
      kind: ConfigMap
      name: "of-{{ request.object.metadata.name }}"
      namespace: "{{ request.object.metadata.name }}"
      synchronize: true
      generateExisting: true
      data: {metadata: {labels: "{{ request.object.metadata.labels }}"}, data: {team: "{{ to_upper(request.object.metadata.labels.team) }}"}}
  checks:
    - given: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: "a"}}}
      generated: [{apiVersion: v1, kind: ConfigMap, metadata: {name: of-shop, namespace: shop, labels: {team: a}}, data: {team: A}}]
a copy that is made once:
  kyverno:
    match: *namespaces
    generate: {apiVersion: v1, kind: Secret, name: own, namespace: "{{ request.object.metadata.name }}", clone: {namespace: infra, name: login}}
  spec: {generateOptions: {sync: Once, existing: false, onRemove: Keep}}
  objects: &secrets
    - {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: infra, labels: {copy: "yes"}}, type: Opaque, data: {a: YQ==}}
    - {apiVersion: v1, kind: Secret, metadata: {name: other, namespace: infra}}
  checks:
    - given: {apiVersion: v1, kind: Namespace}
      generated: [{apiVersion: v1, kind: Secret, metadata: {name: own, namespace: x, labels: {copy: "yes"}}, type: Opaque, data: {a: YQ==}}]
copies of a list:
  kyverno:
    match: *namespaces
    generate:
      namespace: "{{ request.object.metadata.name }}"
      synchronize: true
      cloneList: {namespace: infra, kinds: [v1/Secret], selector: {matchLabels: {copy: "yes"}}}
  objects: *secrets
  checks:
    - given: {apiVersion: v1, kind: Namespace}
      generated: [{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: x, labels: {copy: "yes"}}, type: Opaque, data: {a: YQ==}}]
signatures:
  kyverno:
    verifyImages:
      - imageReferences: ["registry.example.com/shop/*", "registry.example.com/base:*"]
        attestors:
          - entries:
              - keyless: {issuer: "https://ci.example.com", subject: "https://git.example.com/shop/*", rekor: {url: "https://rekor.sigstore.dev"}}
              - keyless: {issuer: "https://ci.example.com", subject: release}
  spec:
    verify:
      images: ["registry.example.com/shop/**", registry.example.com/base]
      signers: [{issuer: "https://ci.example.com", subjectRegex: '^https://git\.example\.com/shop/.*$'}, {issuer: "https://ci.example.com", subject: release}]
      minSigners: 2
one tag:
  kyverno: {verifyImages: [{imageReferences: ["registry.example.com/a:v1*"]}]}
  refused: only if it covers every tag
a key elsewhere:
  kyverno: {verifyImages: [{imageReferences: ["*"], attestors: [{entries: [{keys: {kms: somewhere}}]}]}]}
  refused: 'keys.kms: the field is not converted'
generating on DELETE too:
  kyverno:
    match: {resources: {kinds: [Pod], operations: [CREATE, DELETE]}}
    generate: {apiVersion: v1, kind: ConfigMap, name: a, namespace: a, data: {data: {a: b}}}
  refused: generating on DELETE is not converted
text that Kyverno reads as a number:
  kyverno: {mutate: {patchesJson6902: "- op: add\n  path: /spec/priority\n  value: {{ request.object.metadata.labels.priority }}"}}
  refused: a variable that gives text is not converted
