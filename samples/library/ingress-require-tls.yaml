# Requires each host of an Ingress to be in spec.tls, by name or under a wildcard. There is nothing to set.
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
    - cel: >-
        !has(item.host) || !object.spec.?tls.orValue([]).exists(tls, tls.?hosts.orValue([]).exists(host,
          host.startsWith('*.') && item.host.split('.', 2) == [item.host.split('.')[0], host.substring(2)]))
  exceptions:
    - reason: a certificate is issued over plain HTTP, as by cert-manager
      match:
        - {select: 'isEmpty(@.http.paths[? @.path !~ "^/[.]well-known/acme-challenge/[A-Za-z0-9_-]+$"])'}
        - {select: '@.http.paths[*]'}
  rejectMessage: 'spec.tls must cover {{ .SelectedItem.host | default "this Ingress" }}'
