# Restarts a Deployment, StatefulSet or DaemonSet whose params.annotation is "true" when the data of a ConfigMap or Secret that
# its Pods use changes. Adding or deleting the rule restarts nothing, but a rule that is added again catches up on what it missed.
# While a ConfigMap or Secret that the Pods require is missing, it waits: new Pods could not start.
#
# It notes a short digest of that data on the workload, and the first digest that it saw. Only when the two come to differ
# does it put the latest into the Pod template. It looks the workload up because a rule does not otherwise see its own fields.
#
# First give Dragnet the rights, or the rule reports GenerateForbidden:
#   kubectl create clusterrole dragnet-restart-on-change --verb get,list,watch,patch --resource deployments,statefulsets,daemonsets
#   kubectl label clusterrole dragnet-restart-on-change admission.kubemod.io/aggregate-to-dragnet=true
#   kubectl create clusterrole dragnet-restart-on-change-read --verb list,watch --resource configmaps,secrets
#   kubectl label clusterrole dragnet-restart-on-change-read admission.kubemod.io/aggregate-to-dragnet=true
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: restart-on-change, namespace: kubemod-system}
spec:
  type: Generate
  targetNamespaceRegex: '.*'
  generateOptions: {onRemove: Keep}
  params: {annotation: example.com/restart-on-change}
  refs:
    - {as: deployment, apiVersion: apps/v1, kind: Deployment, name: '{{ .Target.metadata.name }}'}
    - {as: statefulSet, apiVersion: apps/v1, kind: StatefulSet, name: '{{ .Target.metadata.name }}'}
    - {as: daemonSet, apiVersion: apps/v1, kind: DaemonSet, name: '{{ .Target.metadata.name }}'}
    - as: configMaps
      apiVersion: v1
      kind: ConfigMap
      where: {field: '@.metadata.name', in: '$.syntheticRefs.podSpec..["configMap", "configMapRef", "configMapKeyRef"].name'}
    - as: secrets
      apiVersion: v1
      kind: Secret
      where: {field: '@.metadata.name', in: '$.syntheticRefs.podSpec..["secret", "secretRef", "secretKeyRef"]["name", "secretName"]'}
  variables:
    - name: data
      cel: '(refs.configMaps + refs.secrets).map(o, [o.?data.orValue({}), o.?binaryData.orValue({})])'
    - name: stored
      cel: >-
        object.kind == "Deployment" && has(refs.deployment) ? refs.deployment :
        object.kind == "StatefulSet" && has(refs.statefulSet) ? refs.statefulSet :
        object.kind == "DaemonSet" && has(refs.daemonSet) ? refs.daemonSet : object
    - {name: first, cel: 'variables.stored.metadata.?annotations[?"example.com/first-config"].orValue("")'}
    - {name: latest, cel: 'variables.stored.metadata.?annotations[?"example.com/latest-config"].orValue("")'}
    - name: changed
      cel: >-
        variables.first != variables.latest ||
        variables.latest != "" && variables.stored.spec.template.?metadata.?annotations[?"example.com/config"].hasValue()
  match:
    - {select: $.kind, matchValues: [Deployment, StatefulSet, DaemonSet]}
    - {select: '$.metadata.annotations[$.syntheticRefs.params.annotation]', matchValue: 'true'}
    - negate: true
      select: >-
        $.syntheticRefs.podSpec..[? @["configMap", "configMapRef", "configMapKeyRef"].name &&
        !@["configMap", "configMapRef", "configMapKeyRef"].optional &&
        !matchesGlob(@["configMap", "configMapRef", "configMapKeyRef"].name, $.syntheticRefs.configMaps[*].metadata.name)]
    - negate: true
      select: >-
        $.syntheticRefs.podSpec..[? @["secret", "secretRef", "secretKeyRef"]["name", "secretName"] &&
        !@["secret", "secretRef", "secretKeyRef"].optional &&
        !matchesGlob(@["secret", "secretRef", "secretKeyRef"]["name", "secretName"], $.syntheticRefs.secrets[*].metadata.name)]
  generate:
    - match: [{select: $.kind, matchValue: Deployment}]
      object: &note
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: '{{ .Target.metadata.name }}'
          annotations:
            example.com/latest-config: '{{ toJson .Target.syntheticRefs.variables.data | sha256sum | trunc 10 }}'
            example.com/first-config: >-
              {{ .Target.syntheticRefs.variables.first | default (toJson .Target.syntheticRefs.variables.data | sha256sum | trunc 10) }}
    - {match: [{select: $.kind, matchValue: StatefulSet}], object: {<<: *note, kind: StatefulSet}}
    - {match: [{select: $.kind, matchValue: DaemonSet}], object: {<<: *note, kind: DaemonSet}}
    - match: [{select: $.kind, matchValue: Deployment}, {cel: variables.changed}]
      object: &restart
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: '{{ .Target.metadata.name }}'}
        spec: {template: {metadata: {annotations: {example.com/config: '{{ .Target.syntheticRefs.variables.latest }}'}}}}
    - {match: [{select: $.kind, matchValue: StatefulSet}, {cel: variables.changed}], object: {<<: *restart, kind: StatefulSet}}
    - {match: [{select: $.kind, matchValue: DaemonSet}, {cel: variables.changed}], object: {<<: *restart, kind: DaemonSet}}
