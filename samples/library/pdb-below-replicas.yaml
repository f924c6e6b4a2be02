# Rejects a PodDisruptionBudget whose minAvailable takes every replica of the Deployment or StatefulSet with the same
# selector, and so blocks a node's drain. A workload that comes or shrinks later is not noticed. There is nothing to set.
#
# First let Dragnet read those, or the rule refuses every budget that has minAvailable:
#   kubectl create clusterrole dragnet-read-workloads --verb list,watch --resource deployments.apps,statefulsets.apps
#   kubectl label clusterrole dragnet-read-workloads admission.kubemod.io/aggregate-to-dragnet=true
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
  forEach: '$.syntheticRefs["deployments", "statefulSets"][? @.spec.selector == $.spec.selector]'
  match:
    - {select: '$.spec.minAvailable'}
    - {select: '@.spec.replicas > 0'}
    # Kubernetes rounds a percentage up.
    - cel: >-
        type(object.spec.minAvailable) == string
          ? int(object.spec.minAvailable.replace('%', '')) * item.spec.replicas > 100 * (item.spec.replicas - 1)
          : object.spec.minAvailable >= item.spec.replicas
  rejectMessage: 'minAvailable takes every replica of {{ .SelectedItem.metadata.name }}, and so blocks every drain'
