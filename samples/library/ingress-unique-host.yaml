# Rejects an Ingress for a host that an Ingress in another namespace has, by name or through a wildcard on either side.
# Set params.shareInNamespace to false to forbid that within a namespace too, where canaries and ACME solvers rely on it.
# Two Ingresses that are created in the same moment may both pass.
#
# First let Dragnet read Ingresses, or the rule refuses every one that has a host:
#   kubectl create clusterrole dragnet-read-ingresses --verb list,watch --resource ingresses.networking.k8s.io
#   kubectl label clusterrole dragnet-read-ingresses admission.kubemod.io/aggregate-to-dragnet=true
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: ingress-unique-host, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [ingresses]
  params: {shareInNamespace: true}
  refs:
    - as: ingresses
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      namespace: '*'
      where: {field: '@.spec.rules[*].host', in: '$.spec.rules[*].host', compareAs: Host}
  forEach: '$.spec.rules[*].host'
  match:
    - select: >-
        @ in overlappingHosts($.spec.rules[*].host,
          $.syntheticRefs.ingresses[? @.metadata.namespace != $.metadata.namespace].spec.rules[*].host) ||
        !$.syntheticRefs.params.shareInNamespace && @ in overlappingHosts($.spec.rules[*].host,
          $.syntheticRefs.ingresses[? @.metadata.namespace == $.metadata.namespace &&
            @.metadata.name != $.metadata.name].spec.rules[*].host)
  rejectMessage: 'another Ingress has {{ if hasPrefix "*" .SelectedItem }}a host under{{ else }}the host{{ end }} {{ .SelectedItem }}'
