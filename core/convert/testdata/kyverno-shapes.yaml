null and other types in a custom resource:
  kyverno:
    match: &carts {resources: {kinds: [shop.io/v1/Cart], operations: [CREATE]}}
    validate:
      deny:
        conditions:
          any:
            - {key: "{{ request.object.spec.tls.mode || 'on' }}", operator: Equals, value: "off"}
            - {key: "{{ request.object.spec.hosts || `[]` | length(@) }}", operator: GreaterThan, value: 1}
            - {key: "{{ request.object.spec.routes[].host }}", operator: AnyIn, value: [bad]}
  checks:
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {tls: null, hosts: null, routes: null}}
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {tls: true, hosts: ""}}
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {routes: [{}, {host: null}, {host: good}]}}
    - rejects: {apiVersion: shop.io/v1, kind: Cart, spec: {routes: [{host: bad}]}}
a map with only optional keys must be there:
  kyverno: {validate: {pattern: {spec: {containers: [{securityContext: {=(privileged): false}}]}}}}
  checks:
    - rejects: {}
    - allows: {spec: {containers: [{name: a, securityContext: {}}]}}
a role without rules:
  kyverno:
    match: {resources: {kinds: [ClusterRole], operations: [CREATE]}}
    validate: {foreach: [{list: "request.object.rules[]", deny: {conditions: [{key: "{{ contains(element.verbs, '*') }}", operator: Equals, value: true}]}}]}
  checks:
    - allows: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: null}
    - rejects: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: [{verbs: ["*"]}]}
a label of the namespace:
  kyverno:
    context: [{name: team, apiCall: {urlPath: "/api/v1/namespaces/{{ request.namespace }}", jmesPath: "metadata.labels.team || 'none'"}}]
    mutate: {patchStrategicMerge: {metadata: {labels: {+(team): "{{ team }}"}}}}
  objects: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: "007"}}}]
  checks:
    - {given: {}, patched: {metadata: {labels: {team: "007"}}}}
a merge into ports, mounts and variables:
  kyverno:
    mutate:
      patchStrategicMerge:
        spec:
          containers:
            - (name): "*"
              env: [{name: A, value: new}]
              volumeMounts: [{name: v, mountPath: /b}]
              args: [--new]
  checks:
    - given: {spec: {containers: [{name: a, args: [--old], env: [{name: A, value: old}], volumeMounts: [{name: v, mountPath: /a}]}]}}
      patched:
        spec: {containers: [{name: a, args: [--new], env: [{name: A, value: new}], volumeMounts: [{name: v, mountPath: /b}, {name: v, mountPath: /a}]}]}
a condition on a list that is missing:
  kyverno: {mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}, spec: {initContainers: [{(name): "*", tty: true}]}}}}
  checks: [{given: {}, patched: {metadata: {labels: {a: b}}}}]
a null removes:
  kyverno: {mutate: {patchStrategicMerge: {metadata: {labels: {a: null}}}}}
  checks:
    - {given: {metadata: {labels: {a: b, c: d}}}, patched: {metadata: {labels: {c: d}}}}
a JSON patch on a list that is missing:
  kyverno:
    match: {resources: {kinds: [Pod], operations: [CREATE]}}
    preconditions: [{key: spot, operator: AnyNotIn, value: "{{ request.object.spec.tolerations[].key || `[]` }}"}]
    mutate: {patchesJson6902: '[{op: add, path: /spec/tolerations/-, value: {key: spot}}]'}
  checks: [{given: {}, patched: {spec: {tolerations: [{key: spot}]}}}]
a label that must not change:
  kyverno:
    match: {resources: {kinds: [Namespace], operations: [UPDATE]}}
    validate:
      deny:
        conditions:
          - key: "{{ request.object.metadata.labels.team || '' }}"
            operator: NotEquals
            value: "{{ request.oldObject.metadata.labels.team || '' }}"
  checks:
    - {allows: &team {apiVersion: v1, kind: Namespace, metadata: {labels: {team: a}}}, stored: *team}
    - {rejects: {apiVersion: v1, kind: Namespace}, stored: *team}
limits against requests:
  kyverno:
    match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate:
      foreach:
        - list: request.object.spec.containers
          deny: {conditions: [{key: "{{ element.resources.limits.memory || '0' }}", operator: GreaterThan, value: 1Gi}]}
        - list: request.object.spec.initContainers
          pattern: {image: "a/* | b/*"}
  checks:
    - allows: {}
    - rejects: {spec: {containers: [{name: a, resources: {limits: {memory: 2G}}}]}}
    - rejects: {spec: {initContainers: [{name: a, image: c/a}]}}
a foreach over the keys and values of a map:
  kyverno:
    match: {resources: {kinds: [ConfigMap], operations: [CREATE]}}
    validate:
      foreach:
        - list: "keys(request.object.data || `{}`)"
          deny: {conditions: [{key: "{{ element }}", operator: Equals, value: "*password*"}]}
  checks:
    - allows: {apiVersion: v1, kind: ConfigMap}
    - rejects: {apiVersion: v1, kind: ConfigMap, data: {a: b, db-password: c}}
a foreach over one map:
  kyverno:
    match: *carts
    validate: {foreach: [{list: request.object.spec.route, pattern: {host: good}}]}
  checks:
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {route: {host: good}}}
    - rejects: {apiVersion: shop.io/v1, kind: Cart, spec: {route: {host: bad}}}
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {route: [{host: good}]}}
a field that only some kinds have:
  kyverno:
    match: {resources: {kinds: [Deployment, DaemonSet, ConfigMap], operations: [CREATE]}}
    validate: {pattern: {=(spec): {replicas: ">1"}}}
  checks:
    - allows: {apiVersion: v1, kind: ConfigMap}
    - rejects: {apiVersion: apps/v1, kind: DaemonSet, spec: {}}
    - allows: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}}
the parts of an image:
  kyverno:
    match: {resources: {kinds: [Pod], operations: [CREATE]}}
    mutate:
      foreach:
        - list: request.object.spec.containers
          patchStrategicMerge:
            spec:
              containers:
                - name: "{{ element.name }}"
                  image: 'mirror/{{ images.containers."{{element.name}}".path }}:{{ images.containers."{{element.name}}".tag }}'
  checks:
    - given: {spec: {containers: [{name: a, image: nginx}, {name: b, image: "q.io/a/b:1"}]}}
      patched: {spec: {containers: [{name: a, image: "mirror/nginx:latest"}, {name: b, image: "mirror/a/b:1"}]}}
the owner of a workload:
  kyverno:
    match: {resources: {kinds: [Pod], operations: [CREATE]}}
    preconditions: [{key: "{{ request.object.metadata.ownerReferences[0].kind || '' }}", operator: NotEquals, value: Job}]
    validate: {pattern: {metadata: {labels: {team: "?*"}}}}
  checks:
    - rejects: {}
    - allows: {metadata: {ownerReferences: [{kind: Job}]}}
false gives way to the default:
  kyverno:
    match: {resources: {kinds: [Pod], operations: [CREATE]}}
    validate: {deny: {conditions: [{key: "{{ request.object.spec.automountServiceAccountToken || `true` }}", operator: Equals, value: true}]}}
  checks: [{rejects: {spec: {automountServiceAccountToken: false}}}]
arithmetic gives whole numbers:
  kyverno:
    match: {resources: {kinds: [Deployment], operations: [CREATE]}}
    mutate:
      patchStrategicMerge:
        metadata: {annotations: {half: "at {{ divide(request.object.spec.replicas, `2`) }}"}}
        spec: {minReadySeconds: "{{ multiply(request.object.spec.replicas, `2`) }}"}
  checks:
    - given: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 4}}
      patched: {apiVersion: apps/v1, kind: Deployment, metadata: {annotations: {half: at 2}}, spec: {replicas: 4, minReadySeconds: 8}}
a variable as a JSON literal:
  kyverno:
    match: {resources: {kinds: [Deployment], operations: [CREATE]}}
    context:
      - name: budgets
        apiCall:
          urlPath: /apis/policy/v1/namespaces/{{ request.namespace }}/poddisruptionbudgets
          jmesPath: "items[?label_match(spec.selector.matchLabels, `{{ request.object.spec.template.metadata.labels }}`)] | length(@)"
    validate: {deny: {conditions: [{key: "{{ budgets }}", operator: LessThan, value: 1}]}}
  objects: [{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}}}]
  checks:
    - allows: {apiVersion: apps/v1, kind: Deployment, spec: {template: {metadata: {labels: {app: a, more: b}}}}}
    - rejects: {apiVersion: apps/v1, kind: Deployment, spec: {template: {metadata: {labels: {app: b}}}}}
text as a JSON literal:
  kyverno: {validate: {deny: {conditions: [{key: "{{ length(`{{ request.name }}`) }}", operator: Equals, value: 1}]}}}
  refused: a variable in a JSON literal
