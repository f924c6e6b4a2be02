every container:
  kyverno:
    validate:
      message: pin {{ request.object.metadata.name }}
      pattern:
        spec:
          containers: &pinned [{image: "!*:latest & *:*"}]
          =(initContainers): *pinned
          =(ephemeralContainers): *pinned
  spec: {forEach: '$.syntheticRefs.containers[*]', allowExisting: true}
  checks:
    - allows: {spec: {containers: [{name: a, image: "a:1"}]}}
    - rejects: {spec: {containers: [{name: a, image: "a:1"}], initContainers: [{name: i, image: "i:latest"}]}}
    - rejects: {apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: a}]}}}}}}
      message: pin x
    - {allows: {metadata: {labels: {a: b}}}, stored: {}}
    - {allows: {}, operation: DELETE}
a conditional anchor:
  kyverno: {validate: {pattern: {spec: {containers: [{(image): "*:edge", imagePullPolicy: Always}]}}}}
  checks:
    - allows: {}
    - allows: {spec: {containers: [{name: a, image: "a:edge", imagePullPolicy: Always}, {name: b, image: b}]}}
    - rejects: {spec: {containers: [{name: a, image: a}, {name: b, image: "b:edge"}]}}
a global anchor:
  kyverno: {validate: {pattern: {spec: {containers: [{<(image): "private/*"}], imagePullSecrets: [{name: "login-?"}]}}}}
  checks:
    - allows: {}
    - rejects: {spec: {containers: [{name: a, image: a}, {name: b, image: private/b}]}}
    - allows: {spec: {containers: [{name: b, image: private/b}], imagePullSecrets: [{name: login-1}]}}
an existence anchor:
  kyverno: {validate: {pattern: {spec: {^(containers): [{name: proxy}]}}}}
  checks:
    - rejects: {}
    - allows: {spec: {containers: [{name: a}, {name: proxy}]}}
amounts:
  kyverno:
    validate:
      pattern: {spec: {=(priority): "10!-20", containers: [{resources: {limits: {memory: "<=1Gi", =(cpu): "100m-2"}}}]}}
  checks:
    - allows: {spec: {priority: 21, containers: [{name: a, resources: {limits: {memory: 1024Mi, cpu: 1}}}]}}
    - allows: {spec: {containers: [{name: a, resources: {limits: {cpu: 500m}}}]}}
    - rejects: {spec: {priority: 20, containers: [{name: a, resources: {limits: {memory: 1Gi}}}]}}
    - rejects: {spec: {containers: [{name: a, resources: {limits: {memory: 2G}}}]}}
    - rejects: {spec: {containers: [{name: a, resources: {limits: {memory: 1G, cpu: 50m}}}]}}
    - rejects: {}
keys with wildcards:
  kyverno: {validate: {pattern: {metadata: {=(annotations): {=(shop.io/*): "on | off", X(*-debug): "null"}}}}}
  checks:
    - allows: {}
    - allows: {metadata: {annotations: {shop.io/a: "on", other: maybe}}}
    - rejects: {metadata: {annotations: {shop.io/a: maybe}}}
    - rejects: {metadata: {annotations: {a-debug: ""}}}
a custom resource:
  kyverno:
    match: {resources: {kinds: [shop.io/v1/Cart]}}
    validate: {pattern: {spec: {hosts: "*.shop.io", size: ">1", open: "true"}}}
  checks:
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {hosts: [a.shop.io, b.shop.io], size: 2, open: true}}
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {hosts: a.shop.io, size: "2", open: "true"}}
    - rejects: {apiVersion: shop.io/v1, kind: Cart, spec: {hosts: [a.shop.io, b.io], size: 2, open: true}}
    - rejects: {apiVersion: shop.io/v1, kind: Cart, spec: {hosts: a.shop.io, size: 1, open: true}}
    - allows: {apiVersion: other.io/v1, kind: Cart}
anyPattern:
  kyverno: {validate: {anyPattern: [{metadata: {labels: {team: "?*"}}}, {spec: {(hostNetwork): true, hostname: edge}}]}}
  spec:
    match:
      - cel: refs.podMetadata.?labels.?team.orValue("") == ""
      - cel: '!refs.podSpec.?hostNetwork.orValue(false) || refs.podSpec.?hostname.orValue("") != "edge"'
  checks:
    - allows: {metadata: {labels: {team: a}}}
    - allows: {spec: {hostNetwork: true, hostname: edge}}
    - rejects: {}
pod security:
  kyverno: {validate: {podSecurity: {level: baseline, exclude: [{controlName: Privileged Containers, images: ["cni*"]}, {controlName: Host Namespaces}]}}}
  checks:
    - allows: {spec: {hostPID: true, containers: [{name: a, image: cni, securityContext: {privileged: true}}]}}
    - rejects: {spec: {containers: [{name: a, image: app, securityContext: {privileged: true}}]}}
a pinned standard:
  kyverno: {validate: {podSecurity: {level: baseline, version: v1.24}}}
  refused: 'podSecurity.version: "v1.24" is not converted'
two anchors:
  kyverno: {validate: {pattern: {spec: {(hostNetwork): true, X(hostname): "null"}}}}
  refused: 'spec.rules[0].validate.pattern.spec: a conditional anchor beside another anchor'
two items:
  kyverno: {validate: {pattern: {spec: {containers: [{name: a}, {name: b}]}}}}
  refused: only if it has one item
a reference:
  kyverno: {validate: {pattern: {spec: {hostname: "$(./../subdomain)"}}}}
  refused: 'pattern.spec.hostname: a reference'
a star as the condition on a map:
  kyverno: {validate: {pattern: {spec: {(securityContext): "*", hostPID: false}}}}
  refused: not converted for a map
