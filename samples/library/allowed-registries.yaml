# Rejects containers and image volumes whose image is not from one of params.registries. These are hosts, with a port
# if they have one. An image that names no registry is from docker.io. An entry with a path, such as ghcr.io/shop,
# allows the images that are written with that beginning and a slash.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: allowed-registries, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    registries: [registry.example.com, mirror.example.com]
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers", "ephemeralContainers", "volumes"][*].image'
  match:
    - {select: '!(imageRegistry(@.reference ?? @) in $.syntheticRefs.params.registries)'}
    - cel: >-
        !params.registries.exists(r, r.contains('/') && (type(item) == string ? item : item.reference).startsWith(r + '/'))
  rejectMessage: >-
    the image {{ if kindIs "map" .SelectedItem }}{{ .SelectedItem.reference }}{{ else }}{{ .SelectedItem }}{{ end }}
    must come from {{ join " or " .Target.syntheticRefs.params.registries }}
