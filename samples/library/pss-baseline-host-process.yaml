# Pod Security Standards, baseline: rejects Windows HostProcess containers, which have full access to the node.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-host-process, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec..windowsOptions.hostProcess'
  match:
    - {select: '@ == true'}
  rejectMessage: 'windowsOptions.hostProcess must not be true'
