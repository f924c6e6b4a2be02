# Requires a read-only root filesystem of Linux containers. Debug containers are exempt. There is nothing to set.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: read-only-root, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec["initContainers", "containers"][*]'
  match:
    - {select: '($.syntheticRefs.podSpec.os.name ?? $.syntheticRefs.podSpec.nodeSelector["kubernetes.io/os"]) != "windows"'}
    - {select: '!@.securityContext.readOnlyRootFilesystem'}
  rejectMessage: 'container {{ .SelectedItem.name }} must set securityContext.readOnlyRootFilesystem to true'
