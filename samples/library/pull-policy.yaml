# Gives every new container the image pull policy params.policy. With Always, a Pod cannot run a cached image
# that it has no right to pull. The rule overwrites, because the API server has already filled the field in.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pull-policy, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  resources: [pods, pods/ephemeralcontainers]
  params: {policy: Always}
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - op: add
      select: '$.syntheticRefs.containers[*]'
      path: ./imagePullPolicy
      value: '{{ .Target.syntheticRefs.params.policy }}'
