# Copies the labels named in params.labels from a Node to its Pods, before they start.
# That costs one more write for each Pod that is scheduled.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: node-topology, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  params:
    labels: [topology.kubernetes.io/region, topology.kubernetes.io/zone]
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    # Asks Dragnet to run the rules again when the Pod is bound to a node.
    - op: default
      select: 'isEmpty($.spec.nodeName)'
      path: /metadata/annotations/ref.kubemod.io~1inject-node-ref
      value: 'true'
    # A Pod that has an owner keeps its own value. A ReplicaSet that selects by it would lose the Pod, and make more for ever.
    - op: add
      select: >-
        $.syntheticRefs.params.labels[? isDefined($.syntheticRefs.node.metadata.labels[@]) &&
          (isEmpty($.metadata.ownerReferences) || isUndefined($.metadata.labels[@]))]
      path: '/metadata/labels/{{ .SelectedItem }}'
      value: '{{ index .Target.syntheticRefs.node.metadata.labels .SelectedItem }}'
