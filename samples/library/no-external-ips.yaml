# Rejects the external IPs of Services, with which they can intercept others' traffic (CVE-2020-8554).
# params.allowedRanges lists the exceptions, such as 192.0.2.0/24.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: no-external-ips, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [services]
  params:
    allowedRanges: []
  forEach: '$.spec.externalIPs[*]'
  match:
    - {select: '!inCIDR(@, $.syntheticRefs.params.allowedRanges)'}
  rejectMessage: 'the external IP {{ .SelectedItem }} is not allowed'
