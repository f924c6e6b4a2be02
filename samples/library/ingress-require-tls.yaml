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
  forEach: 'isEmpty($.spec.rules) ? [$.spec.defaultBackend ?? {}] : $.spec.rules'
  match:
    - {select: 'isEmpty($.spec.tls) || isNotEmpty(@.host) && !(@.host in $.spec.tls[*].hosts[*])'}
    - cel: >-
        item.?host.orValue(null) == null || object.spec.?tls.orValue(null) == null ||
        !object.spec.tls.exists(tls, tls.?hosts.orValue(null) != null && tls.hosts.exists(host,
          host.lowerAscii() in [item.host.lowerAscii(), '*' + item.host.lowerAscii().find('[.].*')]))
  exceptions:
    - reason: a certificate is issued over plain HTTP, as by cert-manager
      match:
        - {select: 'isEmpty(@.http.paths[? @.path !~ "^/[.]well-known/acme-challenge/[A-Za-z0-9_-]+$"])'}
        - {select: '@.http.paths[*]'}
    - reason: an Ingress that already takes every host without TLS may change where it sends them
      match:
        - {select: 'isEmpty(@.host) && $.syntheticRefs.oldObject && isEmpty($.syntheticRefs.oldObject.spec.tls)'}
        - {select: 'isEmpty($.syntheticRefs.oldObject.spec.rules) || isNotEmpty($.syntheticRefs.oldObject.spec.rules[? !@.host])'}
  rejectMessage: 'spec.tls must cover {{ .SelectedItem.host | default "this Ingress" }}'
