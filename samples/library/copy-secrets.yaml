# Copies the Secrets of the namespace params.source whose params.label is "true" to each Namespace that has that label too.
# A copy follows its original, and goes with it. Whoever may label a Namespace can get the Secrets.
#
# First give Dragnet the rights, or the rule reports GenerateForbidden:
#   kubectl create clusterrole dragnet-copy-secrets --verb get,list,watch,create,patch,delete --resource secrets
#   kubectl label clusterrole dragnet-copy-secrets admission.kubemod.io/aggregate-to-dragnet=true
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: copy-secrets, namespace: kubemod-system}
spec:
  type: Generate
  params: {source: shared-secrets, label: example.com/copy-secrets}
  refs:
    - as: secrets
      apiVersion: v1
      kind: Secret
      namespace: '{{ .Target.syntheticRefs.params.source }}'
      selector: '{{ .Target.syntheticRefs.params.label }}=true'
  forEach: '$.syntheticRefs.secrets[*]'
  match:
    - {select: $.kind, matchValue: Namespace}
    - {select: '$.metadata.labels[$.syntheticRefs.params.label]', matchValue: 'true'}
    - {select: '$.metadata.name != $.syntheticRefs.params.source'}
  generate:
    - object:
        apiVersion: v1
        kind: Secret
        metadata: {name: '{{ .SelectedItem.metadata.name }}'}
        type: '{{ .SelectedItem.type | default "Opaque" }}'
        data: '{{ .SelectedItem.data | default dict }}'
