# Pod Security Standards, baseline: rejects probes and lifecycle hooks that make the kubelet call another host.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-host-probes, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.containers[*]..host'
  match:
    - {select: 'isNotEmpty(@)'}
  rejectMessage: 'container {{ (index .Target.syntheticRefs.containers .#0).name }} must not name a host in its {{ .#1 }}'
