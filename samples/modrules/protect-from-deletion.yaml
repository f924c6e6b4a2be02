# Refuses to delete the teams' ConfigMaps, Secrets and volume claims while they are labelled as protected.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: protect-from-deletion
  namespace: kubemod-system
spec:
  type: Reject
  targetNamespaceRegex: '^team-'
  admissionOperations: [DELETE]
  match:
    - {select: '$.kind', matchValues: [ConfigMap, Secret, PersistentVolumeClaim]}
    - {select: '$.metadata.labels["example.com/protected"]', matchValue: 'true'}
  rejectMessage: '{{ .Target.metadata.name }} is protected; remove its label example.com/protected first'
