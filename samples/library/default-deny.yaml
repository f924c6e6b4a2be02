# Keeps a NetworkPolicy that denies all traffic, except to the cluster's DNS, in each Namespace whose params.label is "true".
# Other policies then allow what each application needs. Without them, its running Pods lose their connections.
#
# First give Dragnet the rights, or the rule reports GenerateForbidden:
#   kubectl create clusterrole dragnet-default-deny --verb get,list,watch,create,patch,delete --resource networkpolicies
#   kubectl label clusterrole dragnet-default-deny admission.kubemod.io/aggregate-to-dragnet=true
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-deny, namespace: kubemod-system}
spec:
  type: Generate
  params: {label: example.com/default-deny}
  match:
    - {select: $.kind, matchValue: Namespace}
    - {select: '$.metadata.labels[$.syntheticRefs.params.label]', matchValue: 'true'}
  generate:
    - object:
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        metadata: {name: default-deny}
        spec:
          podSelector: {}
          policyTypes: [Ingress, Egress]
          egress:
            - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
              ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
