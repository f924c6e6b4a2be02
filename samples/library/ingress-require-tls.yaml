# Requires each host of an Ingress to be listed in spec.tls, letter for letter. There is nothing to set.
# A rule without a host, or an Ingress with only a default backend, needs any entry there.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: ingress-require-tls, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [ingresses]
  forEach: 'isEmpty($.spec.rules) ? [$.spec.defaultBackend] : $.spec.rules'
  match:
    - {select: 'isEmpty($.spec.tls) || isNotEmpty(@.host) && !(@.host in $.spec.tls[*].hosts[*])'}
  rejectMessage: 'spec.tls must cover {{ .SelectedItem.host | default "this Ingress" }}'
