# Rejects Ingress rules for a wildcard host or for none, which catch the traffic of hosts that are not theirs.
# So does a default backend without rules. params.allowed lists the exceptions, such as '*.preview.example.com'.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: ingress-no-wildcard-host, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [ingresses]
  params:
    allowed: []
  forEach: 'isEmpty($.spec.rules) ? [$.spec.defaultBackend ?? {}] : $.spec.rules'
  match:
    - {select: '@.host =~ "^$|^[*]" && !(@.host in $.syntheticRefs.params.allowed)'}
  exceptions:
    - reason: an Ingress that already takes every host may change where it sends them
      match:
        - {select: 'isEmpty(@.host) && $.syntheticRefs.oldObject'}
        - {select: 'isEmpty($.syntheticRefs.oldObject.spec.rules) || isNotEmpty($.syntheticRefs.oldObject.spec.rules[? !@.host])'}
  rejectMessage: 'a rule must name one host, not {{ .SelectedItem.host | default "all of them" }}'
