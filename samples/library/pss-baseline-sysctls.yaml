# Pod Security Standards, baseline: rejects sysctls that are not in params.allowed, which lists the safe ones.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pss-baseline-sysctls, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params:
    allowed:
      - kernel.shm_rmid_forced
      - net.ipv4.ip_local_port_range
      - net.ipv4.ip_local_reserved_ports
      - net.ipv4.ip_unprivileged_port_start
      - net.ipv4.ping_group_range
      - net.ipv4.tcp_fin_timeout
      - net.ipv4.tcp_keepalive_intvl
      - net.ipv4.tcp_keepalive_probes
      - net.ipv4.tcp_keepalive_time
      - net.ipv4.tcp_notsent_lowat
      - net.ipv4.tcp_rmem
      - net.ipv4.tcp_slow_start_after_idle
      - net.ipv4.tcp_syncookies
      - net.ipv4.tcp_wmem
  forEach: '$.syntheticRefs.podSpec.securityContext.sysctls[*]'
  match:
    - {select: '!(@.name in $.syntheticRefs.params.allowed)'}
  rejectMessage: 'the sysctl {{ .SelectedItem.name }} is not allowed'
