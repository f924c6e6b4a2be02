# Rejects Services of type NodePort. There is nothing to set.
# A LoadBalancer opens node ports too, unless it turns that off: see no-load-balancer.
# cert-manager's HTTP-01 solver makes NodePort Services, unless its issuer says serviceType: ClusterIP.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: no-node-port, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [services]
  match:
    - {select: '$.spec.type', matchValue: NodePort}
  rejectMessage: 'a Service must not be of type NodePort'
