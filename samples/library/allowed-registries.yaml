# Rejects containers and image volumes whose image is not from one of params.registries. These are hosts, with a port
# if they have one. An entry with a path, such as ghcr.io/shop, allows that repository and those below it.
# Images count by their full name: nginx is docker.io/library/nginx.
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
    - {select: 'isNotEmpty(@) && !(imageRegistry(@.reference ?? @) in $.syntheticRefs.params.registries)'}
    - cel: >-
        [type(item) == string ? item : item.?reference.orValue('')]
          .map(image, image.matches('^([^/]*[.:A-Z][^/]*|localhost)/') ? image.lowerAscii() : 'docker.io/' + image)
          .map(image, image.startsWith('index.docker.io/') ? image.substring(6) : image)
          .map(image, image.matches('^docker[.]io/[^/]*$') ? image.replace('/', '/library/') : image)
          .map(image, image.find('^[^/]*/[^:@]*') + '/')
          .all(name, !params.registries.exists(entry, name.startsWith((entry.lowerAscii() + '/').replace('//', '/'))))
  exceptions:
    - reason: Istio replaces this placeholder when it injects its proxy
      match: [{select: '@ == "auto" && @ in $.syntheticRefs.containers[? @.name == "istio-proxy"].image'}]
  rejectMessage: >-
    the image {{ if kindIs "map" .SelectedItem }}{{ .SelectedItem.reference }}{{ else }}{{ .SelectedItem }}{{ end }}
    must come from {{ join " or " .Target.syntheticRefs.params.registries }}
