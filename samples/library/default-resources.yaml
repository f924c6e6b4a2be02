# Gives the containers of new Pods the requests params.cpu and params.memory, and the limit params.memoryLimit,
# where they have none. A limit counts as the request, as it does to the API server. A container that requests
# more than params.memoryLimit gets no limit, and a Pod with resources of its own is left alone.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-resources, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  failurePolicy: Fail
  admissionOperations: [CREATE]
  params: {cpu: 100m, memory: 128Mi, memoryLimit: 512Mi}
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: 'isEmpty($.spec.resources)'}
  patch:
    - op: default
      select: '$.syntheticRefs.containers[? isUndefined(@.resources.limits.cpu)]'
      path: ./resources/requests/cpu
      value: '{{ .Target.syntheticRefs.params.cpu }}'
    - op: default
      select: '$.syntheticRefs.containers[? isUndefined(@.resources.limits.memory)]'
      path: ./resources/requests/memory
      value: '{{ .Target.syntheticRefs.params.memory }}'
    - op: default
      select: >-
        $.syntheticRefs.containers[? isUndefined(@.resources.limits.memory) &&
          !(quantity(@.resources.requests.memory) > quantity($.syntheticRefs.params.memoryLimit))]
      path: ./resources/limits/memory
      value: '{{ .Target.syntheticRefs.params.memoryLimit }}'
