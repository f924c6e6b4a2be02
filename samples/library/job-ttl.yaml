# Has new Jobs deleted params.seconds after they finish, unless they say otherwise.
# A Job that has an owner, such as a CronJob, is left for that to clean up.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: job-ttl, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  resources: [jobs]
  admissionOperations: [CREATE]
  params: {seconds: 86400}
  match:
    - {select: 'isEmpty($.metadata.ownerReferences)'}
  exceptions:
    - reason: Argo CD would make the deleted Job again, and so run it again
      match:
        - select: '$.metadata["labels", "annotations"]["argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"]'
    - reason: so would Flux
      match:
        - select: '$.metadata.labels["kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"]'
  patch:
    - {op: default, path: /spec/ttlSecondsAfterFinished, value: '{{ .Target.syntheticRefs.params.seconds }}'}
