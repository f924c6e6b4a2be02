# Four rules that patch pod.yaml, and six that do not reject it.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: cost-center
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  type: Patch
  patch:
  - op: add
    path: /metadata/labels/cost-center
    value: platform
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: mirror
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  type: Patch
  patch:
  - op: replace
    select: $.spec.containers[? @.image =~ "^docker.io/"].image
    path: /spec/containers/#0/image
    value: mirror.example.com/{{ trimPrefix "docker.io/" .SelectedItem }}
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: no-escalation
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  type: Patch
  patch:
  - op: add
    select: $.spec.containers[? isUndefined(@.securityContext.allowPrivilegeEscalation)]
    path: /spec/containers/#0/securityContext/allowPrivilegeEscalation
    value: 'false'
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: sidecar
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  - select: $.spec.containers[*].name
    matchValue: log-agent
    negate: true
  type: Patch
  patch:
  - op: add
    path: /spec/containers/-1
    value: "{\n \"name\": \"log-agent\",\n \"image\": \"mirror.example.com/ops/log-agent:2.4.1\",\n \"resources\": {\n  \"limits\": {\n   \"cpu\": \"100m\",\n   \"memory\": \"64Mi\"\n  }\n },\n \"securityContext\"\
      : {\n  \"allowPrivilegeEscalation\": false\n }\n}"
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: no-privileged
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  - select: $.spec.containers[? @.securityContext.privileged == true]
  type: Reject
  rejectMessage: 'no-privileged: {{ .Target.metadata.name }}'
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: no-latest
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  - select: $.spec.containers[? @.image =~ ":latest$"]
  type: Reject
  rejectMessage: 'no-latest: {{ .Target.metadata.name }}'
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: need-limits
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  - select: $.spec.containers[? isUndefined(@.resources.limits.memory)]
  type: Reject
  rejectMessage: 'need-limits: {{ .Target.metadata.name }}'
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: no-host-path
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  - select: $.spec.volumes[*].hostPath
  type: Reject
  rejectMessage: 'no-host-path: {{ .Target.metadata.name }}'
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: need-app
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  - select: isUndefined($.metadata.labels.app)
  type: Reject
  rejectMessage: 'need-app: {{ .Target.metadata.name }}'
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: no-host-network
  namespace: bench
spec:
  match:
  - select: $.kind
    matchValue: Pod
  - select: $.spec.hostNetwork == true
  type: Reject
  rejectMessage: 'no-host-network: {{ .Target.metadata.name }}'
