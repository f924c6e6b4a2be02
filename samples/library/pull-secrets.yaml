# Adds the image pull secrets in params.secrets to new Pods. Each namespace needs its own copy of those Secrets.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pull-secrets, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params:
    secrets: [{name: registry-credentials}]
  match:
    - {select: '$.kind', matchValue: Pod}
    # The API server refuses the mirror of a static Pod if it names a Secret.
    - {select: 'isUndefined($.metadata.annotations["kubernetes.io/config.mirror"])'}
  patch:
    - {op: merge, path: /spec/imagePullSecrets, value: '{{ toJson .Target.syntheticRefs.params.secrets }}'}
