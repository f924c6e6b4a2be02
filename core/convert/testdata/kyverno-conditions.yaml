deny runs on DELETE, and sees the stored object:
  kyverno:
    match: {any: [{resources: {kinds: [ConfigMap]}}]}
    validate: {deny: {conditions: {any: [{key: "{{ request.object.metadata.labels.keep || 'no' }}", operator: Equals, value: "y*"}]}}}
  checks:
    - {rejects: {apiVersion: v1, kind: ConfigMap, metadata: {labels: {keep: "yes"}}}, operation: DELETE}
    - {allows: {apiVersion: v1, kind: ConfigMap}, operation: DELETE}
a change of the old object:
  kyverno:
    match: {any: [{resources: {kinds: [Service]}}]}
    preconditions: [{key: "{{ request.operation }}", operator: In, value: [UPDATE]}]
    validate: {deny: {conditions: [{key: "{{ request.object.spec.type }}", operator: NotEquals, value: "{{ request.oldObject.spec.type }}"}]}}
  spec: {admissionOperations: [UPDATE]}
  checks:
    - {rejects: {apiVersion: v1, kind: Service, spec: {type: NodePort}}, stored: &stored {apiVersion: v1, kind: Service, spec: {type: ClusterIP}}}
    - {allows: *stored, stored: *stored}
a missing key is an error:
  kyverno: {validate: {deny: {conditions: [{key: "{{ request.object.spec.hostname }}", operator: Equals, value: a}]}}}
  checks:
    - {rejects: {}, message: could not be evaluated}
    - allows: {spec: {hostname: b}}
sets:
  kyverno:
    validate:
      deny:
        conditions:
          any:
            - {key: "{{ request.object.spec.containers[].args[] }}", operator: AnyIn, value: ["--unsafe*"], message: unsafe}
            - {key: "{{ request.object.spec.containers[].name }}", operator: AllNotIn, value: [app, web], message: no app}
            - {key: "{{ request.object.spec.containers[].ports[].containerPort }}", operator: AnyNotIn, value: 1024-9999}
  checks:
    - allows: {spec: {containers: [{name: app, args: [--safe], ports: [{containerPort: 8080}]}, {name: b}]}}
    - {rejects: {spec: {containers: [{name: app, args: [--unsafe-all]}]}}, message: unsafe}
    - {rejects: {spec: {containers: [{name: b}]}}, message: no app}
    - rejects: {spec: {containers: [{name: app, ports: [{containerPort: 80}]}]}}
functions and amounts:
  kyverno:
    context: [{name: limit, variable: {jmesPath: 'request.object.metadata.annotations.limit', default: 1h}}]
    validate:
      deny:
        conditions:
          any:
            - {key: "{{ limit }}", operator: GreaterThan, value: 90m}
            - {key: "{{ split(request.object.spec.containers[-1].image, ':')[1] || '9.0.0' }}", operator: LessThan, value: 1.10.0}
            - {key: "{{ request.object.spec.containers[?starts_with(to_lower(name), 'x') && !tty] | length(@) }}", operator: Equals, value: 1}
            - {key: '{{ images.containers."app".registry }}', operator: NotEquals, value: docker.io}
  checks:
    - allows: {}
    - rejects: {metadata: {annotations: {limit: 2h}}}
    - rejects: {spec: {containers: [{name: app, image: "a:1.9.0"}]}}
    - rejects: {spec: {containers: [{name: X1, image: a}, {name: app, image: a}]}}
    - allows: {spec: {containers: [{name: X1, image: a, tty: true}, {name: app, image: a}]}}
    - rejects: {spec: {containers: [{name: app, image: quay.io/a}]}}
a ConfigMap:
  kyverno:
    context: [{name: zones, configMap: {name: zones, namespace: infra}}]
    validate:
      message: 'not one of {{ zones.data."{{ request.namespace }}" }}'
      deny:
        conditions: [{key: "{{ request.object.metadata.labels.zone }}", operator: AnyNotIn, value: '{{ zones.data."{{ request.namespace }}" }}'}]
  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: zones, namespace: infra}, data: {default: '["north", "s*"]'}}]
  checks:
    - allows: {metadata: {labels: {zone: south}}}
    - {rejects: {metadata: {labels: {zone: east}}}, message: 'not one of ["north", "s*"]'}
a list from the API:
  kyverno:
    match: {any: [{resources: {kinds: [Service], operations: [CREATE]}}]}
    context:
      - name: count
        apiCall: {urlPath: "/api/v1/namespaces/{{ request.namespace }}/services", jmesPath: "items[?spec.type == 'LoadBalancer'] | length(@)"}
    validate: {deny: {conditions: {all: [{key: "{{ count }}", operator: GreaterThanOrEquals, value: 1}]}}}
  objects: [{apiVersion: v1, kind: Service, metadata: {name: a, namespace: full}, spec: {type: LoadBalancer}}]
  checks:
    - allows: {apiVersion: v1, kind: Service, spec: {}}
    - rejects: {apiVersion: v1, kind: Service, metadata: {namespace: full}, spec: {}}
nested foreach:
  kyverno:
    validate:
      message: "{{ element.name }} mounts too much"
      foreach:
        - list: request.object.spec.containers
          preconditions: {all: [{key: "{{ element.name }}", operator: NotEquals, value: agent}]}
          foreach:
            - list: element.volumeMounts
              deny: {conditions: [{key: "{{ element.mountPath }}", operator: Equals, value: "/{{ element0.name }}"}]}
  checks:
    - allows: {spec: {containers: [{name: agent, volumeMounts: [{name: v, mountPath: /agent}]}, {name: b}]}}
    - {rejects: {spec: {containers: [{name: b, volumeMounts: [{name: v, mountPath: /b}]}]}}, message: b mounts too much}
match and exclude:
  kyverno:
    match:
      any:
        - resources: {kinds: [Secret], names: [tls-*], namespaces: [team-*]}
        - resources: {kinds: [ConfigMap], selector: {matchLabels: {"shop.io/*": "?*"}}, operations: [CREATE]}
    exclude:
      any:
        - resources: {namespaces: [team-ops]}
        - subjects: [{kind: Group, name: admins}, {kind: ServiceAccount, name: ci, namespace: tools}]
        - clusterRoles: [keeper]
    validate: {deny: {}}
  objects:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: b}
      roleRef: {kind: ClusterRole, name: keeper}
      subjects: [{kind: User, name: kim}]
  checks:
    - rejects: &secret {apiVersion: v1, kind: Secret, metadata: {name: tls-a, namespace: team-a}}
    - {allows: *secret, user: {username: dev, groups: [admins]}}
    - {allows: *secret, user: {username: "system:serviceaccount:tools:ci"}}
    - {allows: *secret, user: {username: kim}}
    - allows: {apiVersion: v1, kind: Secret, metadata: {name: tls-a, namespace: team-ops}}
    - allows: {apiVersion: v1, kind: Secret, metadata: {name: tls-a}}
    - allows: {apiVersion: v1, kind: ConfigMap, metadata: {name: tls-a, namespace: team-a}}
    - rejects: &labelled {apiVersion: v1, kind: ConfigMap, metadata: {labels: {shop.io/a: b}}}
    - {allows: *labelled, operation: DELETE}
a subresource:
  kyverno: {match: {any: [{resources: {kinds: [Pod/exec]}}]}, validate: {deny: {}}}
  spec: {resources: [pods/exec], admissionOperations: [CREATE, UPDATE, DELETE, CONNECT]}
Audit stays Audit, with its overrides:
  sources:
    - apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: p}
      spec:
        failurePolicy: Ignore
        validationFailureActionOverrides: [{action: Enforce, namespaces: [prod-*]}]
        rules: [{name: r, match: {resources: {kinds: [Secret]}}, validate: {deny: {}}}]
  spec: {action: Audit, failurePolicy: Ignore}
  checks:
    - allows: {apiVersion: v1, kind: Secret}
    - rejects: {apiVersion: v1, kind: Secret, metadata: {namespace: prod-a}}
a Policy stays in its namespace:
  sources:
    - apiVersion: kyverno.io/v1
      kind: Policy
      metadata: {name: p, namespace: shop}
      spec: {rules: [{name: r, match: {resources: {kinds: [Secret]}}, validate: {failureAction: Enforce, message: '\{{ a }}', deny: {}}}]}
  checks:
    - allows: {apiVersion: v1, kind: Secret}
    - {rejects: {apiVersion: v1, kind: Secret, metadata: {namespace: shop}}, message: '{{ a }}'}
an exception:
  kyverno: {validate: {pattern: {spec: {X(hostPID): "null"}}}}
  sources:
    - apiVersion: kyverno.io/v2
      kind: PolicyException
      metadata: {name: agent, namespace: infra}
      spec:
        exceptions: [{policyName: p, ruleNames: [r]}]
        match: {any: [{resources: {kinds: [Pod, DaemonSet], namespaces: [infra], names: [agent*]}}]}
  checks:
    - allows: {metadata: {name: agent-1, namespace: infra}, spec: &pid {hostPID: true, containers: []}}
    - rejects: {metadata: {name: web, namespace: infra}, spec: *pid}
    - rejects: {metadata: {name: agent-1}, spec: *pid}
    - rejects: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent, namespace: infra}, spec: {template: {spec: *pid}}}
an exception without its policy:
  sources: [{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e}, spec: {exceptions: [{policyName: p, ruleNames: [r]}]}}]
  refused: the ClusterPolicy "p" was not given
an unknown function:
  kyverno: {validate: {deny: {conditions: [{key: "{{ x509_decode(request.object.spec.hostname) }}", operator: Equals, value: a}]}}}
  refused: 'spec.rules[0].validate.deny.conditions[0].key: the JMESPath function x509_decode is not converted'
an unknown variable:
  kyverno: {validate: {deny: {conditions: [{key: "{{ request.roles }}", operator: AnyIn, value: [a]}]}}}
  refused: '"roles" is not known, or not converted'
a registry:
  kyverno: {context: [{name: a, imageRegistry: {reference: a}}], validate: {deny: {}}}
  refused: 'context[0].imageRegistry: a ModRule cannot read this source'
a misspelt field:
  kyverno: {validate: {deny: {}}, precondition: []}
  refused: 'spec.rules[0].precondition: the field is not known; did you mean "preconditions"?'
an empty any:
  kyverno: {validate: {deny: {conditions: {any: []}}}}
  refused: an empty list is not converted
an exclusion without values:
  kyverno: {exclude: {any: [{resources: {namespaces: null}}]}, validate: {deny: {}}}
  refused: an exclusion whose fields are all empty
an empty exclusion among all:
  kyverno: {exclude: {all: [{resources: {}}, {resources: {names: [a]}}]}, validate: {deny: {}}}
  refused: an exclusion whose fields are all empty
excluding a kind leaves its status covered:
  kyverno:
    match: {resources: {kinds: [Pod, Pod/status], operations: [UPDATE]}}
    exclude: {resources: {kinds: [Pod]}}
    validate: {deny: {}}
  spec:
    match: [{cel: 'request.kind.kind != "Pod" || (request.resource.resource == "pods" && request.subResource == "status")'}]
seconds against minutes:
  kyverno:
    validate:
      deny:
        conditions:
          any:
            - {key: '{{ request.object.spec.activeDeadlineSeconds || `1` }}', operator: GreaterThan, value: 30m}
            - {key: "{{ request.object.metadata.labels.ttl || '1s' }}", operator: DurationGreaterThan, value: 3600}
  checks:
    - allows: {metadata: {labels: {ttl: 59m}}, spec: {activeDeadlineSeconds: 1800}}
    - rejects: {spec: {activeDeadlineSeconds: 1801}}
    - rejects: {metadata: {labels: {ttl: 90m}}}
minutes against a number:
  kyverno: {validate: {deny: {conditions: [{key: "{{ request.object.metadata.labels.ttl || '0' }}", operator: GreaterThan, value: 3600}]}}}
  note: also refuses DELETE
  checks:
    - allows: {}
    - allows: {metadata: {labels: {ttl: 59m}}}
    - allows: {metadata: {labels: {ttl: "3600"}}}
    - rejects: {metadata: {labels: {ttl: "3601"}}}
    - rejects: {metadata: {labels: {ttl: 90m}}}
    - rejects: {metadata: {labels: {ttl: 1h1m}}}
a number of a custom resource:
  kyverno:
    match: {resources: {kinds: [shop.io/v1/Cart]}}
    validate: {deny: {conditions: [{key: "{{ request.object.spec.size }}", operator: GreaterThan, value: 2}]}}
  checks:
    - allows: {apiVersion: shop.io/v1, kind: Cart, spec: {size: 2}}
    - rejects: {apiVersion: shop.io/v1, kind: Cart, spec: {size: 2.5}}
    - rejects: {apiVersion: shop.io/v1, kind: Cart, spec: {size: 3000000000}}
a quantity against a number:
  kyverno:
    validate:
      foreach:
        - list: request.object.spec.containers
          deny: {conditions: [{key: "{{ element.resources.limits.cpu || '0' }}", operator: GreaterThan, value: 2}]}
  refused: put the number in quotes
an item without the field:
  kyverno:
    validate: {foreach: [{list: request.object.spec.containers, deny: {conditions: [{key: "{{ element.tty }}", operator: Equals, value: true}]}}]}
  note: only for the last item
  checks: [{rejects: {}, message: could not}]
a JSON list in an annotation:
  kyverno:
    validate:
      deny: {conditions: [{key: "{{ request.namespace }}", operator: AnyNotIn, value: "{{ request.object.metadata.annotations.homes }}"}]}
  checks:
    - allows: {metadata: {annotations: {homes: '["shop", "default"]'}}}
    - allows: {metadata: {annotations: {homes: default}}}
    - rejects: {metadata: {annotations: {homes: '["shop"]'}}}
namespaces by their labels:
  kyverno:
    match: {resources: {kinds: [Secret, Cart], namespaceSelector: {matchLabels: {strict: "true"}}}}
    exclude: {resources: {namespaceSelector: {matchExpressions: [{key: checked, operator: DoesNotExist}]}}}
    validate: {deny: {}}
  spec: {namespaceSelector: {matchLabels: {strict: "true"}, matchExpressions: [{key: checked, operator: Exists}]}}
a Policy that selects its own namespace:
  sources:
    - apiVersion: kyverno.io/v1
      kind: Policy
      metadata: {name: p}
      spec:
        rules:
          - name: r
            match: {resources: {kinds: [Secret], namespaceSelector: {matchExpressions: [{key: a, operator: NotIn, values: ["", b]}]}}}
            validate: {failureAction: Enforce, deny: {}}
  checks:
    - {rejects: {apiVersion: v1, kind: Secret}, objects: [{apiVersion: v1, kind: Namespace, metadata: {name: default}}]}
    - {allows: {apiVersion: v1, kind: Secret}, objects: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {a: ""}}}]}
a policy whose exception is left out:
  kyverno: {validate: {pattern: {spec: {X(hostPID): "null"}}}}
  sources:
    - {apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e}, spec: {exceptions: [{policyName: p, ruleNames: [r]}], podSecurity: [{}]}}
  refused: podSecurity
  note: the PolicyException e is left out
a policy for kube-system:
  kyverno: {match: {resources: {kinds: [Secret], namespaces: [kube-system]}}, validate: {deny: {}}}
  spec: {targetNamespaceRegex: ^kube-system$}
  note: --ignored-namespaces
