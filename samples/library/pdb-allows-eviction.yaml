# Rejects PodDisruptionBudgets that block a node's drain however many Pods there are. There is nothing to set.
# pdb-below-replicas covers those that block it at the present number.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pdb-allows-eviction, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [poddisruptionbudgets.policy]
  match:
    # A budget that sets neither field allows no eviction either.
    - select: >-
        $.spec.maxUnavailable =~ "^0+%?$" || $.spec.minAvailable =~ "^0*100%$" ||
        isEmpty($.spec.maxUnavailable) && isEmpty($.spec.minAvailable)
  rejectMessage: 'this budget allows no eviction, and so blocks every drain'
