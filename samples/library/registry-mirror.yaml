# Makes Pods pull from a mirror. params.mirrors maps a registry to its mirror, which may have a path.
# An image that names no registry is in docker.io. Debug containers and image volumes are covered too.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: registry-mirror, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  failurePolicy: Fail
  resources: [pods, pods/ephemeralcontainers]
  params:
    mirrors: {docker.io: mirror.example.com/docker, quay.io: mirror.example.com/quay}
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    # Istio replaces the placeholder auto. An image that is never pulled must keep the name that it has on the node.
    - op: replace
      select: >-
        $.syntheticRefs.containers[? $.syntheticRefs.params.mirrors[imageRegistry(@.image)] &&
          @.image != "auto" && @.imagePullPolicy != "Never"].image
      path: .
      value: &mirrored '{{ withRegistry (index .Target.syntheticRefs.params.mirrors (imageRegistry .SelectedItem)) .SelectedItem }}'
    - op: replace
      select: >-
        $.spec.volumes[? $.syntheticRefs.params.mirrors[imageRegistry(@.image.reference)] &&
          @.image.pullPolicy != "Never"].image.reference
      path: .
      value: *mirrored
