# Rejects a PodDisruptionBudget whose minAvailable takes every replica of the Deployments and StatefulSets that it
# selects, and so blocks a node's drain. It judges budgets, and never keeps a workload from shrinking. There is nothing to set.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: pdb-below-replicas, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [poddisruptionbudgets.policy]
  refs:
    - {as: deployments, apiVersion: apps/v1, kind: Deployment}
    - {as: statefulSets, apiVersion: apps/v1, kind: StatefulSet}
  # The one item is the list of all workloads, as a budget counts their Pods together.
  forEach: '[$.syntheticRefs["deployments", "statefulSets"][*].spec]'
  match:
    - {select: '$.spec.minAvailable && $.spec.selector'}
    # Kubernetes rounds a percentage up.
    - cel: >-
        [item.filter(workload, [workload.?template.metadata.labels.or(workload.?selector.matchLabels).orValue({})].all(labels,
          object.spec.selector.all(field, terms, terms == null || (field == 'matchLabels'
            ? terms.all(key, value, key in labels && labels[key] == value)
            : terms.all(term, (term.operator in ['In', 'Exists']) ==
              (term.key in labels && (!term.operator.endsWith('In') || labels[term.key] in term.values)))))))
          .map(workload, int(workload.?replicas.orValue(1))).sum()]
        .all(replicas, replicas > 0 && (type(object.spec.minAvailable) == string
          ? int(object.spec.minAvailable.replace('%', '')) * replicas > 100 * (replicas - 1)
          : object.spec.minAvailable >= replicas))
  exceptions:
    - reason: an update may keep or lower minAvailable
      match:
        - {select: '$.spec.selector == $.syntheticRefs.oldObject.spec.selector && $.syntheticRefs.oldObject.spec.minAvailable'}
        - cel: >-
            type(object.spec.minAvailable) == type(oldObject.spec.minAvailable) &&
            [object, oldObject].map(budget, int(string(budget.spec.minAvailable).replace('%', ''))).isSorted()
  rejectMessage: 'minAvailable of {{ .Target.spec.minAvailable }} takes every replica that this budget selects, and so blocks every drain'
