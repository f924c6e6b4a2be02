# Refuses the teams' Services that have external IPs, with which they could intercept others' traffic.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: reject-external-ips
  namespace: kubemod-system
spec:
  type: Reject
  targetNamespaceRegex: '^team-'
  match:
    - {select: '$.kind', matchValue: Service}
    - {select: '$.spec.externalIPs[*]'}
  rejectMessage: 'external IPs are not allowed: {{ join ", " .Target.spec.externalIPs }}'
