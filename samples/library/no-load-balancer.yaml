# Rejects Services of type LoadBalancer, unless their loadBalancerClass is one of params.allowedClasses.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: no-load-balancer, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [services]
  params:
    allowedClasses: []
  match:
    - {select: '$.spec.type', matchValue: LoadBalancer}
    - {select: '!($.spec.loadBalancerClass in $.syntheticRefs.params.allowedClasses)'}
  rejectMessage: >-
    a Service must not be of type LoadBalancer
    {{- with .Target.syntheticRefs.params.allowedClasses }}, unless its loadBalancerClass is {{ join " or " . }}{{ end }}
