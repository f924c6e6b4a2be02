# Gives the PriorityClass params.name to new Pods that name none. It does nothing until that class exists.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-priority-class, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params: {name: standard}
  refs:
    - {as: wanted, apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: '{{ .Target.syntheticRefs.params.name }}'}
    - {as: present, apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: '{{ .Target.spec.priorityClassName }}'}
  match:
    - {select: '$.kind', matchValue: Pod}
    # The API server has already filled in the cluster's default class, if there is one.
    - select: >-
        isEmpty($.spec.priorityClassName) ||
        $.syntheticRefs.present.globalDefault && isEmpty($.syntheticRefs.authored.spec.priorityClassName)
    - {select: '$.syntheticRefs.wanted'}
  patch:
    # It refuses a Pod in which these three disagree.
    - op: merge
      path: /spec
      value: |
        priorityClassName: {{ .Target.syntheticRefs.params.name }}
        priority: {{ .Target.syntheticRefs.wanted.value | default 0 }}
        preemptionPolicy: {{ .Target.syntheticRefs.wanted.preemptionPolicy | default "PreemptLowerPriority" }}
