# Rejects images with one of params.tags, unless a digest pins them. An image without a tag has the tag latest.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: no-latest-tag, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    tags: [latest]
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers", "ephemeralContainers", "volumes"][*].image'
  match:
    - {select: 'imageTag(@.reference ?? @) in $.syntheticRefs.params.tags && isEmpty(imageDigest(@.reference ?? @))'}
  exceptions:
    - reason: Istio replaces this placeholder when it injects its proxy
      match: [{select: '@ == "auto" && @ in $.syntheticRefs.containers[? @.name == "istio-proxy"].image'}]
  rejectMessage: >-
    the image {{ if kindIs "map" .SelectedItem }}{{ .SelectedItem.reference }}{{ else }}{{ .SelectedItem }}{{ end }}
    must have a fixed tag or a digest
