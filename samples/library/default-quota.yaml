# Keeps a ResourceQuota with params.hard in each Namespace whose params.label is "true".
# Under a quota on requests, every new Pod must state them: see default-resources.
#
# First give Dragnet the rights, or the rule reports GenerateForbidden:
#   kubectl create clusterrole dragnet-default-quota --verb get,list,watch,create,patch,delete --resource resourcequotas
#   kubectl label clusterrole dragnet-default-quota admission.kubemod.io/aggregate-to-dragnet=true
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: default-quota, namespace: kubemod-system}
spec:
  type: Generate
  params:
    label: example.com/default-quota
    hard: {requests.cpu: '8', requests.memory: 16Gi, pods: '50'}
  match:
    - {select: $.kind, matchValue: Namespace}
    - {select: '$.metadata.labels[$.syntheticRefs.params.label]', matchValue: 'true'}
  generate:
    - object:
        apiVersion: v1
        kind: ResourceQuota
        metadata: {name: default-quota}
        spec: {hard: '{{ .Target.syntheticRefs.params.hard }}'}
