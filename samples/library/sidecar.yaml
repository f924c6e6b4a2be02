# Adds params.container to new Pods that have the annotation params.annotation set to "true".
# As an init container with restartPolicy: Always, it starts before the application and lets a Job finish.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: sidecar, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  executionTier: -1 # so that the other rules patch the sidecar too
  params:
    annotation: example.com/sidecar
    container:
      name: log-shipper
      image: registry.example.com/log-shipper:1.4
      restartPolicy: Always
      readinessProbe: {tcpSocket: {port: 2020}}
      livenessProbe: {tcpSocket: {port: 2020}}
      securityContext: {readOnlyRootFilesystem: true}
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: '$.metadata.annotations[$.syntheticRefs.params.annotation]', matchValue: 'true'}
    - {select: '!($.syntheticRefs.params.container.name in $.syntheticRefs.containers[*].name)'}
  patch:
    - {op: merge, path: /spec/initContainers/-, value: '{{ toJson .Target.syntheticRefs.params.container }}'}
