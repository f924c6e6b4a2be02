# Has new Jobs deleted params.seconds after they finish, unless they say otherwise.
# A Job that has an owner, such as a CronJob, is left for that to clean up. A GitOps tool makes a deleted Job again, so
# that it runs again: give its Jobs an exception.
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
  patch:
    - {op: default, path: /spec/ttlSecondsAfterFinished, value: '{{ .Target.syntheticRefs.params.seconds }}'}
