# Fills in what the restricted Pod Security Standard requires, where a Linux Pod or its debug container says nothing.
# An image that runs as root then needs a runAsUser to start. There is nothing to set.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-security-context, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  resources: [pods, pods/ephemeralcontainers]
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: '$.spec.os.name != "windows"'}
  patch:
    # The kubelet would not start a container that asks for root, and a privileged one is as good as asking.
    - op: default
      select: >-
        $.spec.securityContext.runAsUser != 0 &&
        isEmpty($.syntheticRefs.containers[? @.securityContext.runAsUser == 0 || @.securityContext.privileged])
      path: /spec/securityContext/runAsNonRoot
      value: true
    # The API server refuses a profile that contradicts the old annotation.
    - op: default
      select: 'isUndefined($.metadata.annotations["seccomp.security.alpha.kubernetes.io/pod"])'
      path: /spec/securityContext/seccompProfile/type
      value: RuntimeDefault
    # It also refuses to forbid escalation to a container that has these privileges.
    - op: default
      select: '$.syntheticRefs.containers[? !@.securityContext.privileged && @.securityContext.capabilities.add !~ "SYS_ADMIN"]'
      path: ./securityContext
      value: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
