# Rejects containers whose image is not from one of params.registries. These are hosts, with a port if they have
# one. An image that names no registry is from docker.io.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: allowed-registries, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    registries: [registry.example.com, mirror.example.com]
  forEach: '$.syntheticRefs.containers[*].image'
  match:
    - {select: '!(imageRegistry(@) in $.syntheticRefs.params.registries)'}
  rejectMessage: 'the image {{ .SelectedItem }} must come from {{ join " or " .Target.syntheticRefs.params.registries }}'
