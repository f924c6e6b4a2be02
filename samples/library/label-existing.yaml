# Sets params.labels on Deployments, StatefulSets and DaemonSets, old and new. Their Pods are not restarted.
# When the rule is deleted the labels go, or get their earlier values back.
#
# First give Dragnet the rights, or the rule reports GenerateForbidden:
#   kubectl create clusterrole dragnet-label-existing --verb get,list,watch,patch --resource deployments,statefulsets,daemonsets
#   kubectl label clusterrole dragnet-label-existing admission.kubemod.io/aggregate-to-dragnet=true
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: label-existing, namespace: kubemod-system}
spec:
  type: Generate
  targetNamespaceRegex: '.*'
  params:
    labels: {example.com/cluster: production}
  match: [{select: $.kind, matchValues: [Deployment, StatefulSet, DaemonSet]}]
  generate:
    - match: [{select: $.kind, matchValue: Deployment}]
      object: &labelled
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: '{{ .Target.metadata.name }}', labels: '{{ .Target.syntheticRefs.params.labels }}'}
    - {match: [{select: $.kind, matchValue: StatefulSet}], object: {<<: *labelled, kind: StatefulSet}}
    - {match: [{select: $.kind, matchValue: DaemonSet}], object: {<<: *labelled, kind: DaemonSet}}
