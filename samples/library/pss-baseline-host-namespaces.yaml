# Pod Security Standards, baseline: rejects Pods that share the node's network, process or IPC namespace.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-host-namespaces, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  forEach: '$.syntheticRefs.podSpec["hostNetwork", "hostPID", "hostIPC"]'
  match:
    - {select: '@ == true'}
  rejectMessage: '{{ .#0 }} must not be true'
