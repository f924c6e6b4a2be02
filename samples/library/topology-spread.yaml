# Asks the scheduler to spread new Pods that share a value of the label params.label over params.topologyKeys.
# It never keeps a Pod from being scheduled. Pods with constraints of their own are left alone.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: topology-spread, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params:
    label: app.kubernetes.io/name
    topologyKeys: [topology.kubernetes.io/zone, kubernetes.io/hostname]
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: 'isEmpty($.spec.topologySpreadConstraints)'}
    - {select: '$.metadata.labels[$.syntheticRefs.params.label]'}
  patch:
    - op: merge
      select: '$.syntheticRefs.params.topologyKeys[*]'
      path: /spec/topologySpreadConstraints/-
      value:
        topologyKey: '{{ .SelectedItem }}'
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            '{{ .Target.syntheticRefs.params.label }}': '{{ index .Target.metadata.labels .Target.syntheticRefs.params.label }}'
