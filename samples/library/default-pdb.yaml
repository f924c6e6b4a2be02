# Keeps a PodDisruptionBudget for each Deployment and StatefulSet with several replicas, unless it may have one already:
# a Pod under two budgets cannot be evicted. A drain then takes params.maxUnavailable of its Pods at a time.
#
# First give Dragnet the rights, or the rule reports GenerateForbidden:
#   kubectl create clusterrole dragnet-default-pdb --verb get,list,watch,create,patch,delete --resource poddisruptionbudgets
#   kubectl label clusterrole dragnet-default-pdb admission.kubemod.io/aggregate-to-dragnet=true
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-pdb, namespace: kubemod-system}
spec:
  type: Generate
  targetNamespaceRegex: '.*'
  resources: [deployments, statefulsets]
  params: {maxUnavailable: 1}
  refs:
    - {as: budgets, apiVersion: policy/v1, kind: PodDisruptionBudget}
  variables:
    - {name: labels, cel: 'refs.podMetadata.?labels.orValue(null) == null ? {} : refs.podMetadata.labels'}
    - name: others
      cel: >-
        refs.budgets.filter(b, has(b.spec.selector) && !b.metadata.?labels[?"admission.kubemod.io/generated-by"].hasValue())
          .map(b, b.spec.selector.?matchLabels.orValue({}))
  match:
    - {select: '$.spec.replicas > 1'}
    - {select: $.spec.selector}
    - {select: $.syntheticRefs.podMetadata}
    - {cel: 'variables.others.exists(wanted, wanted.all(key, variables.labels[?key] == optional.of(wanted[key])))', negate: true}
  generate:
    - object:
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: '{{ .Target.metadata.name }}-{{ lower .Target.kind }}'}
        spec:
          selector: '{{ .Target.spec.selector }}'
          maxUnavailable: '{{ .Target.syntheticRefs.params.maxUnavailable }}'
          unhealthyPodEvictionPolicy: AlwaysAllow
