# Pod Security Standards, restricted: rejects containers that can write to their cgroups.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-restricted-cgroup-options, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - {select: '(@.securityContext.cgroupOptions.mountMode ?? "ReadOnly") != "ReadOnly"'}
  rejectMessage: 'container {{ .SelectedItem.name }} must mount its cgroups read-only'
