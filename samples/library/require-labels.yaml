# Requires a value for each of params.labels, on Pods and in the pod templates of workloads.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: require-labels, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    labels: [app.kubernetes.io/name]
  forEach: '$.syntheticRefs.params.labels[*]'
  match:
    - {select: '$.syntheticRefs.podSpec'}
    - {select: 'isEmpty($.syntheticRefs.podMetadata.labels[@])'}
  rejectMessage: 'Pods must have the label {{ .SelectedItem }}'
