# Labels every Namespace whose name starts with "team-".
# A rule in the system namespace, without targetNamespaceRegex, applies to cluster-scoped objects.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: label-namespace
  namespace: kubemod-system
spec:
  type: Patch
  match:
    - {select: '$.kind', matchValue: Namespace}
    - {select: '$.metadata.name', matchRegex: '^team-'}
  patch:
    - op: add
      path: /metadata/labels/team
      value: '{{ trimPrefix "team-" .Target.metadata.name }}'
