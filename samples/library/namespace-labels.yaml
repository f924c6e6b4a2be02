# Copies the labels named in params.labels from a Namespace to those of its Pods that lack them.
# It overwrites none: a ReplicaSet that selects by such a label would lose each Pod it makes, and make more for ever.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: namespace-labels, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  params:
    labels: [example.com/team, example.com/cost-center]
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - op: default
      select: '$.syntheticRefs.params.labels[? $.syntheticRefs.namespace.metadata.labels[@]]'
      path: '/metadata/labels/{{ .SelectedItem }}'
      value: '{{ index .Target.syntheticRefs.namespace.metadata.labels .SelectedItem }}'
