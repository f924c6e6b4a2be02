a policy with its binding:
  sources:
    - &policy
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: p}
      spec:
        paramKind: {apiVersion: v1, kind: ConfigMap}
        matchConstraints:
          resourceRules: [{apiGroups: [apps, ""], apiVersions: [v1], resources: [deployments, statefulsets], operations: [CREATE, UPDATE]}]
          excludeResourceRules: [{apiGroups: [apps], apiVersions: ["*"], resources: [statefulsets], resourceNames: [db], operations: ["*"]}]
        matchConditions: [{name: a, expression: object.metadata.labels.paused != "true"}, {name: b, expression: has(object.metadata.labels)}]
        variables: [{name: most, expression: int(params.data.most)}]
        validations:
          - {expression: 'object.spec.replicas <= variables.most // not params.data', messageExpression: '"at most " + params.data.most'}
          - {expression: object.spec.replicas != 0}
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: b}
      spec:
        policyName: p
        validationActions: [Deny, Audit]
        paramRef: {name: limits, parameterNotFoundAction: Deny}
        matchResources: {objectSelector: {matchExpressions: [{key: free, operator: DoesNotExist}]}}
  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {most: "3"}}]
  spec: {resources: [deployments.apps, statefulsets.apps]}
  note: also judges kubectl scale
  checks:
    - allows: {apiVersion: apps/v1, kind: Deployment, metadata: &running {labels: {paused: "no"}}, spec: {replicas: 3}}
    - {rejects: {apiVersion: apps/v1, kind: Deployment, metadata: *running, spec: {replicas: 4}}, message: at most 3}
    - {rejects: {apiVersion: apps/v1, kind: Deployment, metadata: *running, spec: {replicas: 0}}, message: 'failed expression: object'}
    - allows: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 4}}
    - allows: &free {apiVersion: apps/v1, kind: Deployment, metadata: {labels: {paused: "no", free: ""}}, spec: {replicas: 4}}
    - {rejects: *free, stored: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 1}}}
    - allows: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, labels: {paused: "no"}}, spec: {replicas: 4}}
    - {rejects: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: other}}, message: the parameters of p are missing}
parameters by a selector:
  sources:
    - *policy
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, validationActions: [Deny], paramRef: {selector: {matchLabels: {a: b}}, parameterNotFoundAction: Allow}}
  objects:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a: b}}, data: {most: "9"}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {a: b}}, data: {most: "3"}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {most: "1"}}
  checks:
    - allows: {apiVersion: apps/v1, kind: Deployment, metadata: *running, spec: {replicas: 3}}
    - {rejects: {apiVersion: apps/v1, kind: Deployment, metadata: *running, spec: {replicas: 4}}, message: at most 3}
    - allows: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: other, labels: {a: b}}, spec: {replicas: 0}}
no binding:
  sources: [*policy]
  refused: no binding was given
a Namespace is selected by its own labels:
  sources:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints:
          namespaceSelector: {matchLabels: {strict: "true"}}
          resourceRules:
            - {apiGroups: [""], apiVersions: [v1], resources: [namespaces, nodes], operations: [CREATE]}
            - {apiGroups: [shop.io], apiVersions: [v1], resources: ["*"], operations: [DELETE]}
        validations: [{expression: "false", messageExpression: '"in " + request.namespace'}]
    - &binding
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, validationActions: [Deny]}
  objects: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {strict: "true"}}}]
  note: in the version that the client wrote
  checks:
    - allows: {apiVersion: v1, kind: Namespace}
    - {rejects: {apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {strict: "true"}}}, message: in a}
    - rejects: {apiVersion: v1, kind: Node}
    - allows: {apiVersion: v1, kind: ConfigMap}
    - allows: {apiVersion: shop.io/v1, kind: Cart}
    - {rejects: {apiVersion: shop.io/v1, kind: Cart}, operation: DELETE}
one version of several:
  sources:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE]}]}
        validations: [{expression: has(object.spec.behavior)}]
    - {<<: *binding, spec: {policyName: p, validationActions: [Warn]}}
  spec:
    action: Warn
    match:
      - {select: $.kind, matchValue: HorizontalPodAutoscaler}
      - {select: $.apiVersion, matchValue: autoscaling/v2}
      - {cel: has(object.spec.behavior), negate: true}
the authorizer:
  sources:
    - *binding
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: p}
      spec:
        matchConstraints: &pods {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
        validations: [{expression: 'authorizer.requestResource.check("use").allowed()'}]
  refused: 'spec.validations[0].expression: authorizer is not converted'
a part of the request that is not kept:
  sources:
    - *binding
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: p}
      spec: {matchConstraints: *pods, validations: [{expression: 'request.options.fieldManager == "a"'}]}
  refused: it reads request.options
Kyverno extends a CEL policy to workloads:
  sources:
    - apiVersion: policies.kyverno.io/v1
      kind: MutatingPolicy
      metadata: {name: p}
      spec:
        matchConstraints: *pods
        variables: [{name: zones, expression: 'resource.Get("v1", "configmaps", "infra", "zones")'}]
        matchConditions: [{name: a, expression: '!has(object.spec.hostname)'}]
        mutations:
          - patchType: ApplyConfiguration
            applyConfiguration: {expression: 'Object{spec: Object.spec{hostname: object.spec.containers[0].name + variables.zones.data.own}}'}
  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: zones, namespace: infra}, data: {own: "-1"}}]
  checks:
    - {given: {}, patched: {spec: {hostname: app-1}}}
    - given: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [{name: a}]}}}}
      patched: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [{name: a}], hostname: a-1}}}}
an exception from a CEL policy:
  sources:
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: p}
      spec: {matchConstraints: *pods, validations: [{expression: "false"}]}
    - apiVersion: policies.kyverno.io/v1
      kind: PolicyException
      metadata: {name: e, namespace: infra}
      spec: {policyRefs: [{name: p, kind: ValidatingPolicy}], matchConditions: [{name: a, expression: object.metadata.name == "free"}]}
  checks: [{rejects: {}}, {allows: {metadata: {name: free}}}]
a call out:
  sources:
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: p}
      spec: {matchConstraints: *pods, validations: [{expression: 'http.Get("https://example.com").ok'}]}
  refused: "undeclared reference to 'http'"
a GeneratingPolicy:
  sources:
    - apiVersion: policies.kyverno.io/v1
      kind: GeneratingPolicy
      metadata: {name: p}
      spec:
        evaluation: {synchronize: {enabled: true}, generateExisting: {enabled: true}}
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE]}]}
        variables:
          - {name: login, expression: 'resource.Get("v1", "secrets", "infra", "login")'}
          - {name: own, expression: '{"kind": dyn("ConfigMap"), "apiVersion": dyn("v1"), "metadata": dyn({"name": "of-" + object.metadata.name})}'}
        generate: [{expression: 'generator.Apply(object.metadata.name, [variables.own, variables.login])'}]
  objects: [{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: infra}, type: Opaque, data: {a: YQ==}}]
  checks:
    - given: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      generated:
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: of-shop, namespace: shop}}
        - {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, type: Opaque, data: {a: YQ==}}
an ImageValidatingPolicy:
  sources:
    - apiVersion: policies.kyverno.io/v1
      kind: ImageValidatingPolicy
      metadata: {name: p}
      spec:
        validationActions: [Audit]
        matchConstraints: *pods
        matchImageReferences: [{glob: "registry.example.com/*"}]
        attestors: [{name: ci, cosign: {keyless: {identities: [{issuer: "https://ci.example.com", subjectRegExp: "^release"}]}}}]
        validations: [{expression: 'images.containers.map(i, verifyImageSignatures(i, [attestors.ci])).all(n, n > 0)'}]
  spec:
    action: Audit
    verify: {images: ["registry.example.com/**"], signers: [{issuer: "https://ci.example.com", subjectRegex: '.*(?:^release).*'}]}
a macro's variable named item:
  sources:
    - <<: *policy
      spec:
        paramKind: {apiVersion: v1, kind: ConfigMap}
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
        validations: [{expression: 'object.spec.containers.all(item, item.image == params.data.image)'}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, validationActions: [Deny], paramRef: {selector: {}, parameterNotFoundAction: Allow}}
  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {image: app}}]
  checks:
    - allows: {spec: {containers: [{name: a, image: app}]}}
    - rejects: {spec: {containers: [{name: a, image: other}]}}
excluding a resource leaves its subresource covered:
  sources:
    - <<: *policy
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods, pods/status], operations: [UPDATE]}]
          excludeResourceRules: [{apiGroups: ["*"], apiVersions: [v1], resources: [pods], operations: [UPDATE]}]
        validations: [{expression: has(object.spec.nodeName)}]
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: b}
      spec: {policyName: p, validationActions: [Deny]}
  spec:
    match:
      - cel: request.resource.resource != "pods" || request.subResource == "status"
      - {cel: has(object.spec.nodeName), negate: true}
a macro's variable named refs:
  sources:
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: p}
      spec: {matchConstraints: *pods, validations: [{expression: 'object.spec.containers.all(refs, refs.name != object.spec.?hostname.orValue(""))'}]}
  checks: [{allows: {}}, {rejects: {spec: {hostname: app}}}]
a macro's variable named object:
  sources:
    - apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: p}
      spec: {matchConstraints: *pods, validations: [{expression: '[{"spec": 1}].all(object, object.spec == 1)'}]}
  refused: must not be called object
missing parameters deny under Audit too:
  sources:
    - *policy
    - {<<: *binding, spec: {policyName: p, validationActions: [Audit], paramRef: {name: limits, parameterNotFoundAction: Deny}}}
  spec: {action: Audit}
  note: whatever validationActions says
  checks: [{rejects: {apiVersion: apps/v1, kind: Deployment}, message: the parameters of p are missing}]
a mutation that is reinvoked sees the others:
  sources:
    - &mutating
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingAdmissionPolicy
      metadata: {name: a}
      spec:
        matchConstraints: *pods
        reinvocationPolicy: IfNeeded
        matchConditions: [{name: a, expression: has(object.spec.hostname)}]
        mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{spec: Object.spec{subdomain: "s"}}'}}]
    - &mutatingBinding {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, metadata: {name: a}, spec: {policyName: a}}
    - <<: *mutating
      metadata: {name: b}
      spec:
        matchConstraints: *pods
        reinvocationPolicy: Never
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/spec/hostname", value: "h"}]'}}]
    - {<<: *mutatingBinding, metadata: {name: b}, spec: {policyName: b}}
  note: 'reinvocationPolicy: IfNeeded'
  checks: [{given: {}, patched: {spec: {hostname: h, subdomain: s}}}]
an append that must run only once:
  sources:
    - *mutatingBinding
    - <<: *mutating
      spec:
        matchConstraints: *pods
        reinvocationPolicy: Never
        mutations: [{patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "add", path: "/spec/containers/-", value: {"name": "a"}}]'}}]
  refused: would then add the item twice
