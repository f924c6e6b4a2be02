# These rules read the profiles from the rule namespace-profiles, so that each setting stands once.
#
# A node selector or affinity that a Pod brings stays whole, unless the profile overrides it.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: profile-placement, namespace: kubemod-system}
spec:
  type: Patch
  admissionOperations: [CREATE]
  namespaceSelector: {matchExpressions: [{key: example.com/profile, operator: Exists}]}
  refs:
    - {as: settings, apiVersion: api.kubemod.io/v1beta1, kind: ModRule, namespace: kubemod-system, name: namespace-profiles}
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - op: add
      select: '$.syntheticRefs.settings.spec.params.profiles[$.syntheticRefs.namespace.metadata.labels["example.com/profile"]].pods.defaults["nodeSelector", "affinity"]'
      path: /spec/#0
      value: '{{ index .Target.spec .#0 | default .SelectedItem | toJson }}'
    - op: add
      select: '$.syntheticRefs.settings.spec.params.profiles[$.syntheticRefs.namespace.metadata.labels["example.com/profile"]].pods.overrides["nodeSelector", "affinity"]'
      path: /spec/#0
      value: '{{ toJson .SelectedItem }}'
---
# The API server refuses a Pod whose class, priority and preemption policy disagree, so all three are set.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: profile-priority, namespace: kubemod-system}
spec:
  type: Patch
  admissionOperations: [CREATE]
  namespaceSelector: {matchExpressions: [{key: example.com/profile, operator: Exists}]}
  refs:
    - {as: settings, apiVersion: api.kubemod.io/v1beta1, kind: ModRule, namespace: kubemod-system, name: namespace-profiles}
    - {as: present, apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: '{{ .Target.spec.priorityClassName }}'}
    - as: class
      apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      name: >-
        {{- $refs := .Target.syntheticRefs }}
        {{- $pods := (index $refs.settings.spec.params.profiles (index $refs.namespace.metadata.labels "example.com/profile")).pods }}
        {{- $pods.overrides.priorityClassName | default $pods.defaults.priorityClassName }}
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: 'isDefined($.syntheticRefs.settings.spec.params.profiles[$.syntheticRefs.namespace.metadata.labels["example.com/profile"]].pods)'}
    # A Pod that names no class has already been given the cluster's default, if there is one.
    - select: >-
        isNotEmpty($.syntheticRefs.settings.spec.params.profiles[$.syntheticRefs.namespace.metadata.labels["example.com/profile"]].pods.overrides.priorityClassName) ||
        isNotEmpty($.syntheticRefs.settings.spec.params.profiles[$.syntheticRefs.namespace.metadata.labels["example.com/profile"]].pods.defaults.priorityClassName) &&
        (isEmpty($.spec.priorityClassName) || $.syntheticRefs.present.globalDefault && isEmpty($.syntheticRefs.authored.spec.priorityClassName))
  patch:
    - op: merge
      path: /spec
      value: |
        {{- $class := .Target.syntheticRefs.class }}
        {{- if not $class }}{{ fail "the profile names a priority class that does not exist" }}{{ end }}
        priorityClassName: {{ $class.metadata.name }}
        priority: {{ $class.value }}
        preemptionPolicy: {{ $class.preemptionPolicy | default "PreemptLowerPriority" }}
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: profile-allowed-priority-classes, namespace: kubemod-system}
spec:
  type: Reject
  allowExisting: true
  namespaceSelector: {matchExpressions: [{key: example.com/profile, operator: Exists}]}
  refs:
    - {as: settings, apiVersion: api.kubemod.io/v1beta1, kind: ModRule, namespace: kubemod-system, name: namespace-profiles}
  forEach: '$.syntheticRefs.podSpec.priorityClassName'
  match:
    - {select: 'isDefined($.syntheticRefs.settings.spec.params.profiles[$.syntheticRefs.namespace.metadata.labels["example.com/profile"]].pods.allowedPriorityClasses)'}
    - negate: true
      select: >-
        isEmpty(@) ||
        @ in $.syntheticRefs.settings.spec.params.profiles[$.syntheticRefs.namespace.metadata.labels["example.com/profile"]].pods.allowedPriorityClasses
  rejectMessage: 'the profile of this namespace does not allow the priority class {{ .SelectedItem }}'
