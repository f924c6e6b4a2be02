# Pod Security Standards, baseline: rejects Pods and containers that turn seccomp off.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-seccomp, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec..seccompProfile.type'
  match:
    - {select: '@ && !(@ in ["RuntimeDefault", "Localhost"])'}
  rejectMessage: 'seccompProfile.type must be RuntimeDefault or Localhost, not {{ .SelectedItem }}'
