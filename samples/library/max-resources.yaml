# Rejects requests and limits above params.cpu or params.memory, in a container or in a Pod's own resources.
# An update may keep or lower a value that is above the cap, but not raise it.
# Use it with require-limits, since a container without a limit may use any amount.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: max-resources, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  params: {cpu: 4, memory: 8Gi}
  # The containers and the pod spec, but not their status.
  forEach: '$..[? @.resources && isUndefined(@.restartCount) && isUndefined(@.phase)]'
  match:
    # Most objects stop here, before the slower forEach and CEL.
    - select: >-
        $.syntheticRefs.podSpec..resources[?
          quantity(@.cpu) > quantity($.syntheticRefs.params.cpu) || quantity(@.memory) > quantity($.syntheticRefs.params.memory)]
    # A value must exceed both the cap and that of the stored container, or stored pod spec. A request defaults to the limit.
    - cel: >-
        [oldObject == null ? [] : [oldObject.?spec.jobTemplate.orValue(oldObject)]
          .map(old, old.?spec.template.orValue(old).spec).map(pod, [pod] + pod.containers + pod.?initContainers.orValue([]))[0]
          .filter(old, old.?name == item.?name)]
        .exists(stored, ['requests', 'limits'].exists(field, params.exists(name, cap,
          [item.?resources[field][name].or(item.?resources.limits[name]).orValue(dyn(null))].exists(value, value != null &&
            ([cap] + stored.map(old, old.?resources[field][name].or(old.?resources.limits[name]).orValue(dyn(0))))
              .all(most, quantity(string(value)).isGreaterThan(quantity(string(most))))))))
  rejectMessage: >-
    {{- $own := .SelectedItem.resources }}{{ $caps := list }}
    {{- range $name, $cap := .Target.syntheticRefs.params }}
    {{- range list (index $own "requests" $name) (index $own "limits" $name) | compact }}
    {{- if gt (quantity .) (quantity $cap) }}{{ $caps = append $caps (printf "%v %s" $cap $name) }}{{ end }}
    {{- end }}{{ end }}
    {{- with .SelectedItem.name }}container {{ . }}{{ else }}the Pod{{ end }} must not exceed {{ uniq $caps | join " and " }}
