# Marks the teams' ClusterRoles that grant access to Secrets, so that they are easy to list.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: label-clusterrole
  namespace: kubemod-system
spec:
  type: Patch
  match:
    - {select: '$.kind', matchValue: ClusterRole}
    - {select: '$.metadata.name', matchRegex: '^team-'}
    - {select: '$.rules[*].resources[*]', matchValues: [secrets, '*']}
  patch:
    - op: add
      path: /metadata/labels/example.com~1secrets-access # ~1 is a slash within a key
      value: 'true'
