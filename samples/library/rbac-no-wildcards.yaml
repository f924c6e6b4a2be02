# Rejects Roles and ClusterRoles with * in their API groups, resources or verbs, or for every non-resource URL.
# There is nothing to set.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: rbac-no-wildcards, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: '.*'
  allowExisting: true
  resources: [roles, clusterroles]
  forEach: '$.rules[*]'
  match:
    - {select: 'isNotEmpty(@["apiGroups", "resources", "verbs"][? @ =~ "[*]"]) || isNotEmpty(@.nonResourceURLs[? @ in ["*", "/*"]])'}
  exceptions:
    - reason: Kubernetes copies the rules of existing roles into aggregated ones
      match:
        - select: '$.syntheticRefs.request.userInfo.username'
          matchValues: ['system:serviceaccount:kube-system:clusterrole-aggregation-controller', 'system:kube-controller-manager']
    - reason: the API server does not start until it has brought its own roles and bindings up to date
      match: [{select: '$.syntheticRefs.request.userInfo.username', matchValue: 'system:apiserver'}]
    - reason: an update may narrow a stored rule
      match:
        - {select: '$.syntheticRefs.oldObject.rules[*]'}
        - cel: >-
            oldObject.rules.exists(old,
              ['apiGroups', 'resources', 'verbs', 'nonResourceURLs'].all(field, item[?field].orValue(null) == null ||
                '*' in old[?field].orValue([]) || sets.contains(old[?field].orValue([]), item[field])) &&
              (old.?resourceNames.orValue(null) in [null, []] ||
                !(item.?resourceNames.orValue(null) in [null, []]) && sets.contains(old.resourceNames, item.resourceNames)))
  rejectMessage: >-
    rules[{{ .#0 }}] must name its {{ if .SelectedItem.nonResourceURLs }}URLs{{ else }}API groups, resources{{ end }} and verbs, without *
