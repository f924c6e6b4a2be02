# Gives new Pods those keys of params.nodeSelector that they lack.
# Pods that already have their node, as a DaemonSet's do, are left alone: they could not run anywhere else.
# So are those whose required node affinity names one of the keys, or a node.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: node-selector, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params:
    nodeSelector: {example.com/pool: apps}
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: 'isEmpty($.spec.nodeName)'}
    - {select: '$.metadata.ownerReferences[*].kind', matchValue: DaemonSet, negate: true}
    - negate: true
      select: >-
        $.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[*]
          .matchExpressions[? $.syntheticRefs.params.nodeSelector[@.key]]
    - negate: true
      select: >-
        $.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[*]
          .matchFields[? @.operator == "In"]
  patch:
    - {op: default, path: /spec/nodeSelector, value: '{{ toJson .Target.syntheticRefs.params.nodeSelector }}'}
