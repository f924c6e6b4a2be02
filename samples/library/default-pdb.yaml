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
    - {name: own, cel: 'object.metadata.name + "-" + object.kind.lowerAscii()'}
    - {name: size, cel: 'object.?spec.?selector.?matchLabels.orValue(null) == null ? 0 : size(object.spec.selector.matchLabels)'}
    # Where two workloads select the same Pods, as with a canary, the one with the wider selector gets the budget.
    - name: others
      cel: >-
        refs.budgets.filter(b, has(b.spec.selector))
          .map(b, {"name": dyn(b.metadata.name), "wanted": dyn(b.spec.selector.?matchLabels.orValue({})),
            "generated": dyn(b.metadata.?labels[?"admission.kubemod.io/generated-by"].hasValue() &&
              b.metadata.name.matches("-(deployment|statefulset)$"))})
          .filter(b, !b.generated || size(b.wanted) < variables.size && b.name != variables.own ||
            size(b.wanted) == variables.size && b.name < variables.own)
          .map(b, b.wanted)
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
