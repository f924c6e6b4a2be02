# Keeps the API token out of new Pods that run as one of params.serviceAccounts.
# A Pod that needs it sets automountServiceAccountToken: true.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: no-token-automount, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params:
    serviceAccounts: [default]
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: 'isUndefined($.spec.automountServiceAccountToken)'}
    - {select: '($.spec.serviceAccountName ?? "default") in $.syntheticRefs.params.serviceAccounts'}
  patch:
    - {op: add, path: /spec/automountServiceAccountToken, value: false}
    # The API server mounts the token before it calls any webhook, so the field alone would do nothing.
    - {op: remove, select: '$.spec.volumes[? @.name =~ "^kube-api-access-"]', path: .}
    - {op: remove, select: '$.syntheticRefs.containers[*].volumeMounts[? @.name =~ "^kube-api-access-"]', path: .}
