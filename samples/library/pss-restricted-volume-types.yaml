# Pod Security Standards, restricted: rejects volumes of any type but those below.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-volume-types, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec.volumes[*]'
  match:
    - negate: true
      select: '@["configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret"]'
    # A volume that has only a name is an emptyDir.
    - {select: 'length(@[? @]) > 1'}
  rejectMessage: 'volume {{ .SelectedItem.name }} must not be of type {{ without (keys .SelectedItem) "name" | join ", " }}'
