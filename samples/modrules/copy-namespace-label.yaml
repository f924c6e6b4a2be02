# Copies the cost-center label of a team's Namespace to its Pods and Deployments.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: copy-namespace-label
  namespace: kubemod-system
spec:
  type: Patch
  targetNamespaceRegex: '^team-'
  match:
    - {select: '$.kind', matchValues: [Pod, Deployment]}
  patch:
    # In a Namespace without the label nothing is selected, and so nothing is done.
    - op: add
      select: '$.syntheticRefs.namespace.metadata.labels["cost-center"]'
      path: /metadata/labels/cost-center
      value: '{{ .SelectedItem }}'
