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
  spec: {generateOptions: {sync: Once, existing: false, existingOnUpdate: true, onRemove: Keep}}
  note: does not take over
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
  spec: {generateOptions: {existing: false, existingOnUpdate: true, onRemove: KeepOnRuleDeletion}}
  note: useServerSideApply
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
text that Kyverno reads as YAML:
  kyverno:
    mutate:
      patchesJson6902: |-
        - op: add
          path: /spec/priority
          value: {{ request.object.metadata.labels.n }}
        - op: add
          path: /spec/containers
          value:
            - name: {{ request.object.metadata.name }}
              tty: {{ request.object.metadata.labels.tty }}
              ports:
                - containerPort: {{ request.object.metadata.labels.n }}
                  name: "{{ request.object.metadata.labels.n }}"
  checks:
    - given: {metadata: {labels: {"n": "80", tty: "true"}}}
      patched:
        metadata: {labels: {"n": "80", tty: "true"}}
        spec: {priority: 80, containers: [{name: x, tty: true, ports: [{containerPort: 80, name: "80"}]}]}
text that Kyverno reads as YAML, for a field of unknown type:
  kyverno:
    match: {resources: {kinds: [shop.io/v1/Cart]}}
    context: [{name: sizes, configMap: {name: sizes}}]
    mutate: {patchesJson6902: "- op: add\n  path: /spec\n  value:\n    size: {{ sizes.data.small }}"}
  refused: Kyverno reads the text of this variable as YAML
an entry of foreach sees the work of the one before:
  kyverno:
    mutate:
      foreach:
        - list: request.object.spec.containers
          patchStrategicMerge:
            spec: {containers: [{name: "{{ element.name }}", image: "{{ replace_all(element.image, 'a.io/', 'mirror/a/') }}"}]}
        - list: request.object.spec.containers
          patchStrategicMerge:
            spec: {containers: [{name: "{{ element.name }}", image: "{{ replace_all(element.image, 'b.io/', 'mirror/b/') }}"}]}
  checks:
    - given: {spec: {containers: [{name: a, image: a.io/x}, {name: b, image: b.io/x}]}}
      patched: {spec: {containers: [{name: a, image: mirror/a/x}, {name: b, image: mirror/b/x}]}}
two appends for each element:
  kyverno:
    mutate:
      foreach:
        - list: request.object.spec.volumes
          patchesJson6902: |-
            - {op: add, path: /spec/containers/0/args/-, value: --volume}
            - {op: add, path: /spec/containers/0/args/-, value: "{{ element.name }}"}
  refused: several operations on one place
an empty list replaces:
  kyverno: {mutate: {patchStrategicMerge: {spec: {tolerations: []}}}}
  checks: [{given: {spec: {tolerations: [{key: a}]}}, patched: {spec: {tolerations: []}}}]
generating on CREATE alone:
  kyverno:
    match: {resources: {kinds: [Namespace], operations: [CREATE], names: [team-*]}}
    generate: &account {apiVersion: v1, kind: ServiceAccount, name: a, namespace: "{{ request.object.metadata.name }}", data: {}}
  spec: {generateOptions: {sync: Once, existing: false, onRemove: Keep}}
generating on CREATE alone, by a label:
  kyverno: {match: {resources: {kinds: [Namespace], operations: [CREATE], selector: {matchLabels: {a: b}}}}, generate: *account}
  refused: it generates on CREATE alone
generating on CREATE alone, by a variable:
  kyverno:
    match: {resources: {kinds: [Namespace], operations: [CREATE]}}
    context: [{name: team, variable: {jmesPath: "request.object.metadata.labels.team || ''"}}]
    preconditions: [{key: "{{ team }}", operator: Equals, value: a}]
    generate: *account
  refused: it generates on CREATE alone
generating the operation:
  kyverno: {match: *namespaces, generate: {<<: *account, name: "{{ to_lower(request.operation) }}"}}
  refused: it reads the operation
a digest is required:
  kyverno: {verifyImages: [{imageReferences: ["registry.example.com/*"], skipImageReferences: ["registry.example.com/b:*"], mutateDigest: false}]}
  checks:
    - {rejects: {spec: {containers: [{name: a, image: "registry.example.com/a:1"}]}}, message: has no digest}
    - allows: {spec: {containers: [{name: a, image: "registry.example.com/a@sha256:4b5e57f6eb2f42b9039b3d1e13929295f231749c510cbe341cd68036d9af97e2"}]}}
    - allows: {spec: {containers: [{name: a, image: registry.example.com/b}, {name: b, image: app}]}}
signatures without a digest, enforced in some namespaces:
  sources:
    - apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: p}
      spec:
        validationFailureActionOverrides: [{action: Enforce, namespaces: [prod]}]
        rules:
          - name: r
            match: {resources: {kinds: [Pod]}}
            verifyImages: [{imageReferences: ["*"], mutateDigest: false, attestors: &ci [{entries: [{keyless: {issuer: a, subject: b}}]}]}]
  refused: always adds the digest
signatures that are not required:
  kyverno: {verifyImages: [{imageReferences: ["*"], required: false, attestors: *ci}]}
  spec: {type: Verify}
  note: 'despite required: false'
an exception from a mutation, by a generated name:
  kyverno: {mutate: {patchStrategicMerge: {spec: {hostname: h}}}}
  sources:
    - apiVersion: kyverno.io/v2
      kind: PolicyException
      metadata: {name: e}
      spec: {exceptions: [{policyName: p, ruleNames: [r]}], match: {any: [{resources: {kinds: [Pod], names: [agent-*]}}]}}
  checks:
    - allows: {metadata: {name: "", generateName: agent-}}
    - {given: {}, patched: {spec: {hostname: h}}}
