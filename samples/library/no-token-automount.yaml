# Keeps the API token out of new Pods that run as one of params.serviceAccounts.
# A Pod that needs it sets automountServiceAccountToken: true.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: no-token-automount, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  failurePolicy: Fail
  admissionOperations: [CREATE]
  params:
    serviceAccounts: [default]
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: 'isEmpty($.spec.automountServiceAccountToken)'}
    # serviceAccount is the older name of the field.
    - select: >-
        (isNotEmpty($.spec.serviceAccountName) ? $.spec.serviceAccountName :
          isNotEmpty($.spec.serviceAccount) ? $.spec.serviceAccount : "default") in $.syntheticRefs.params.serviceAccounts
  patch:
    - {op: add, path: /spec/automountServiceAccountToken, value: false}
    # The API server mounts the token before it calls any webhook, so the field alone would do nothing.
    # If the Pod has a volume of its own with such a name, it mounts that in the token's place.
    - op: remove
      select: >-
        $.spec.volumes[? @.name =~ "^kube-api-access-" && isNotEmpty(@.projected.sources[? @.serviceAccountToken &&
          !@.serviceAccountToken.audience])]
      path: .
    - op: remove
      select: >-
        $.syntheticRefs.containers[*].volumeMounts[? @.name =~ "^kube-api-access-" &&
          (@.mountPath == "/var/run/secrets/kubernetes.io/serviceaccount" ||
            @.name in $.spec.volumes[? isNotEmpty(@.projected.sources[? @.serviceAccountToken && !@.serviceAccountToken.audience])].name)]
      path: .
