# Gives a tenant's Pod that names no class the tenant's default.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: tenant-priority-class, namespace: kubemod-system}
spec:
  type: Patch
  admissionOperations: [CREATE]
  namespaceSelector: {matchExpressions: [{key: example.com/tenant, operator: Exists}]}
  refs:
    - {as: tenant, apiVersion: example.com/v1, kind: Tenant, name: '{{ index .Target.syntheticRefs.namespace.metadata.labels "example.com/tenant" }}'}
    - {as: class, apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: '{{ .Target.spec.priorityClassName }}'}
    - {as: usual, apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: '{{ .Target.syntheticRefs.tenant.priorityClasses.default }}'}
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: 'isNotEmpty($.syntheticRefs.tenant.priorityClasses.default)'}
    # The API server has already filled in the cluster's default class, if there is one.
    - {select: 'isEmpty($.spec.priorityClassName) || $.syntheticRefs.class.globalDefault && isEmpty($.syntheticRefs.authored.spec.priorityClassName)'}
  patch:
    # It refuses a Pod in which these three disagree, or whose class does not exist.
    - op: merge
      path: /spec
      value: |
        priorityClassName: {{ .Target.syntheticRefs.tenant.priorityClasses.default }}
        priority: {{ .Target.syntheticRefs.usual.value | default 0 }}
        preemptionPolicy: {{ .Target.syntheticRefs.usual.preemptionPolicy | default "PreemptLowerPriority" }}
---
# Rejects a tenant's Pods and workloads that name a class which is not theirs.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: allowed-priority-classes, namespace: kubemod-system}
spec:
  type: Reject
  allowExisting: true
  namespaceSelector: {matchExpressions: [{key: example.com/tenant, operator: Exists}]}
  refs:
    - {as: tenant, apiVersion: example.com/v1, kind: Tenant, name: '{{ index .Target.syntheticRefs.namespace.metadata.labels "example.com/tenant" }}'}
    - {as: class, apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: '{{ .Target.syntheticRefs.podSpec.priorityClassName }}'}
  forEach: '$.syntheticRefs.podSpec.priorityClassName'
  match:
    - {negate: true, select: 'isEmpty(@) || @ == $.syntheticRefs.tenant.priorityClasses.default'}
    - {negate: true, select: '@ in $.syntheticRefs.tenant.priorityClasses.names'}
    - {negate: true, select: 'isNotEmpty($.syntheticRefs.tenant.priorityClasses.pattern) && @ =~ $.syntheticRefs.tenant.priorityClasses.pattern'}
    - negate: true
      select: >-
        isNotEmpty($.syntheticRefs.tenant.priorityClasses.labels) &&
        isEmpty($.syntheticRefs.tenant.priorityClasses.labels[? $.syntheticRefs.class.metadata.labels[@.key] != @.value])
    # Where the tenant has no default, a Pod that names no class keeps the cluster's.
    - {negate: true, select: '$.kind == "Pod" && $.syntheticRefs.class.globalDefault && isEmpty($.syntheticRefs.authored.spec.priorityClassName)'}
  rejectMessage: 'this tenant may not use the priority class {{ .SelectedItem }}'
