# Gives every new container and image volume the pull policy params.policy. With Always, a Pod cannot use a cached
# image that it has no right to pull. The rule overwrites, because the API server has already filled the field in.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pull-policy, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  failurePolicy: Fail
  resources: [pods, pods/ephemeralcontainers]
  params: {policy: Always}
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - op: add
      select: '$.syntheticRefs.containers[*]'
      path: ./imagePullPolicy
      value: '{{ .Target.syntheticRefs.params.policy }}'
    - op: add
      select: '$.spec.volumes[? @.image]'
      path: ./image/pullPolicy
      value: '{{ .Target.syntheticRefs.params.policy }}'
