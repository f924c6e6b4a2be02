# Pod Security Standards, baseline: rejects annotations that turn AppArmor off for a container.
# Use it with pss-baseline-apparmor.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-apparmor-annotations, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]'
  match:
    - select: >-
        $.syntheticRefs.podMetadata.annotations["container.apparmor.security.beta.kubernetes.io/" + @.name]
        !~ "^$|^runtime/default$|^localhost/"
  rejectMessage: 'the AppArmor annotation of container {{ .SelectedItem.name }} must be runtime/default or localhost/NAME'
