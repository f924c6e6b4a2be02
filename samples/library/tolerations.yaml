# Adds params.tolerations to new Pods, which keep their own.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: tolerations, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params:
    tolerations:
      - {key: example.com/pool, operator: Equal, value: apps, effect: NoSchedule}
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - {op: merge, path: /spec/tolerations, value: '{{ toJson .Target.syntheticRefs.params.tolerations }}'}
