# Refuses to delete objects of the resources below while their label params.label is "true".
# Label the Namespace too: its deletion would remove all else in it, and then wait for the protected objects.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: deletion-protection, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  admissionOperations: [DELETE]
  resources:
    - namespaces
    - persistentvolumes
    - persistentvolumeclaims
    - configmaps
    - secrets
    - services
    - ingresses
    - deployments
    - statefulsets
    - daemonsets
    - cronjobs
    - customresourcedefinitions.apiextensions.k8s.io
  params: {label: example.com/protected}
  match:
    - {select: '$.metadata.labels[$.syntheticRefs.params.label]', matchValue: 'true'}
  rejectMessage: '{{ .Target.metadata.name }} is protected; remove its label {{ .Target.syntheticRefs.params.label }} first'
