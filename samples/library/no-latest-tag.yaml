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
  forEach: '$.syntheticRefs.containers[*].image'
  match:
    - {select: 'imageTag(@) in $.syntheticRefs.params.tags && isEmpty(imageDigest(@))'}
  rejectMessage: 'the image {{ .SelectedItem }} must have a fixed tag or a digest'
