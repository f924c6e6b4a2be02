# Makes the teams' Deployments pull docker.io/... images from a mirror.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: rewrite-registry
  namespace: kubemod-system
spec:
  type: Patch
  targetNamespaceRegex: '^team-'
  match:
    - {select: '$.kind', matchValue: Deployment}
  patch:
    # Runs once for each selected image; #0 is the index that the filter took.
    - op: replace
      select: '$.spec.template.spec.containers[? @.image =~ "^docker[.]io/"].image'
      path: /spec/template/spec/containers/#0/image
      value: 'mirror.example.com/{{ trimPrefix "docker.io/" .SelectedItem }}'
