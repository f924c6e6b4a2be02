# Gives Pods, workloads and Services those of params.labels that they lack. Pod templates stay as they are.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-labels, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  resources: [pods, deployments, replicasets, replicationcontrollers, statefulsets, daemonsets, jobs, cronjobs, services]
  params:
    labels: {example.com/environment: production}
  match:
    - {select: '$.metadata'}
  patch:
    - {op: default, path: /metadata/labels, value: '{{ toJson .Target.syntheticRefs.params.labels }}'}
