pass:
  - rule: {in: kubemod-system, kinds: [Node], patch: [{op: merge, path: /metadata/labels, value: {pool: a, topology.kubernetes.io/zone: a}}]}
  - rule: {in: kubemod-system, kinds: [Node], patch: [{op: add, path: /metadata/labels/node.kubernetes.io~1pool, value: a}]}
  - rule: {in: kubemod-system, kinds: [Node], patch: [{op: add, path: /metadata/annotations/example.k8s.io~1a, value: a}]}
  - rule: {kinds: [Pod], patch: [{op: add, path: /metadata/labels/app.kubernetes.io~1name, value: a}]}
  # A namespace's rule never sees a Node.
  - rule: {match: [{select: $.metadata.name}], patch: [{op: add, path: /metadata/labels/app.kubernetes.io~1name, value: a}]}
  - rule:
      in: kubemod-system
      kinds: [Node]
      generate: [{object: {apiVersion: v1, kind: Node, metadata: {name: '{{ .Target.metadata.name }}', labels: {node-role.kubernetes.io/gpu: ''}}}}]
fail:
  - rule: {in: kubemod-system, kinds: [Node], patch: [{op: add, path: /metadata/labels/node-restriction.kubernetes.io~1pool, value: a}]}
    want:
      - >-
        spec.patch[0].path: NodeRestriction refuses the label node-restriction.kubernetes.io/pool from a kubelet,
        so the rule is held back from a kubelet's requests
  - rule: {in: kubemod-system, kinds: [Node], patch: [{op: merge, path: /metadata, value: {labels: {a: b, node-role.kubernetes.io/gpu: '{{ .Namespace }}'}}}]}
    want:
      - >-
        spec.patch[0].value.labels.node-role.kubernetes.io/gpu: NodeRestriction refuses the label node-role.kubernetes.io/gpu from a kubelet,
        so the rule is held back from a kubelet's requests
  - rule: {in: kubemod-system, kinds: [Node], patch: [{op: remove, path: /metadata/labels/example.k8s.io~1a}]}
    want:
      - >-
        spec.patch[0].path: NodeRestriction refuses the label example.k8s.io/a from a kubelet,
        so the rule is held back from a kubelet's requests
