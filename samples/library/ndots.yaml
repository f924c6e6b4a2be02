# Sets the resolver option ndots to params.ndots in new Pods that do not set it. With Kubernetes' default of 5,
# most names outside the cluster are first tried in every search domain. With 2, images that use musl, such as Alpine,
# no longer find names like kubernetes.default.svc, and need them in full.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: ndots, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params: {ndots: 2}
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: '$.spec.dnsConfig.options[*].name', matchValue: ndots, negate: true}
  patch:
    - op: add
      path: /spec/dnsConfig/options/-
      value: {name: ndots, value: '{{ .Target.syntheticRefs.params.ndots }}'}
