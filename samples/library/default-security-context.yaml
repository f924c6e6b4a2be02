# Fills in what the restricted Pod Security Standard requires, where a Linux Pod or its debug container says nothing.
# An image that runs as root then needs a runAsUser to start. There is nothing to set.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-security-context, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  failurePolicy: Fail
  resources: [pods, pods/ephemeralcontainers]
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: '($.spec.os.name ?? $.spec.nodeSelector["kubernetes.io/os"]) != "windows"'}
  patch:
    # The kubelet would not start a container that asks for root, and a privileged one is as good as asking.
    # The standard allows root in a user namespace.
    - op: default
      select: >-
        $.spec.hostUsers != false && $.spec.securityContext.runAsUser != 0 &&
        isEmpty($.syntheticRefs.containers[? @.securityContext.runAsUser == 0 || @.securityContext.privileged])
      path: /spec/securityContext/runAsNonRoot
      value: true
    # Beside such a container, and in a Pod that already runs, the others get the setting one by one.
    - op: default
      select: >-
        $.spec.hostUsers != false && $.spec.securityContext.runAsUser != 0 && isEmpty($.spec.securityContext.runAsNonRoot) &&
        (isNotEmpty($.spec.ephemeralContainers) ||
          isNotEmpty($.syntheticRefs.containers[? @.securityContext.runAsUser == 0 || @.securityContext.privileged]))
        ? $.syntheticRefs.containers[? @.securityContext.runAsUser != 0 && !@.securityContext.privileged] : false
      path: ./securityContext/runAsNonRoot
      value: true
    # The API server refuses a profile that contradicts the old annotation.
    - op: default
      select: 'isUndefined($.metadata.annotations["seccomp.security.alpha.kubernetes.io/pod"])'
      path: /spec/securityContext/seccompProfile/type
      value: RuntimeDefault
    - op: default
      select: '$.spec.ephemeralContainers[? isEmpty($.spec.securityContext.seccompProfile)]'
      path: ./securityContext/seccompProfile/type
      value: RuntimeDefault
    # It also refuses to forbid escalation to a container that has these privileges.
    - op: default
      select: >-
        $.syntheticRefs.containers[? !@.securityContext.privileged &&
          isEmpty(@.securityContext.capabilities.add[? @ in ["ALL", "SYS_ADMIN", "CAP_SYS_ADMIN"]])]
      path: ./securityContext
      value: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
