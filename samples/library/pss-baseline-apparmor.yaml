# Pod Security Standards, baseline: rejects Pods and containers that turn AppArmor off.
# pss-baseline-apparmor-annotations covers the older way to do so.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-apparmor, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec..appArmorProfile.type'
  match:
    - {select: '@ && !(@ in ["RuntimeDefault", "Localhost"])'}
  rejectMessage: 'appArmorProfile.type must be RuntimeDefault or Localhost, not {{ .SelectedItem }}'
