# Copies the labels named in params.labels from a Namespace to its Pods, over the Pods' own values.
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
    - op: add
      select: '$.syntheticRefs.params.labels[? $.syntheticRefs.namespace.metadata.labels[@]]'
      path: '/metadata/labels/{{ .SelectedItem }}'
      value: '{{ index .Target.syntheticRefs.namespace.metadata.labels .SelectedItem }}'
