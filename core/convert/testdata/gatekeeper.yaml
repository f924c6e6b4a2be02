a constraint:
  sources:
    - &template
      apiVersion: templates.gatekeeper.sh/v1
      kind: ConstraintTemplate
      metadata: {name: shortname}
      spec:
        crd: {spec: {names: {kind: ShortName}, validation: {openAPIV3Schema: {properties: {most: {type: integer, default: 5}}}}}}
        targets:
          - target: admission.k8s.gatekeeper.sh
            code:
              - engine: K8sNativeValidation
                source:
                  validations:
                    - expression: 'has(variables.params) && size(variables.anyObject.metadata.name) <= variables.params.most'
                      messageExpression: 'params.metadata.name + " allows " + string(variables.params.most)'
    - apiVersion: constraints.gatekeeper.sh/v1beta1
      kind: ShortName
      metadata: {name: short}
      spec:
        parameters: {}
        match: {kinds: [{apiGroups: [""], kinds: [Namespace, Node, Secret]}], namespaces: [team-*], excludedNamespaces: ["*-ops"]}
  checks:
    - allows: {apiVersion: v1, kind: Secret, metadata: {name: short, namespace: team-a}}
    - {rejects: {apiVersion: v1, kind: Secret, metadata: {name: too-long, namespace: team-a}}, message: short allows 5}
    - allows: {apiVersion: v1, kind: Secret, metadata: {name: too-long, namespace: team-ops}}
    - allows: {apiVersion: v1, kind: Secret, metadata: {name: too-long}}
    - allows: {apiVersion: v1, kind: Namespace, metadata: {name: too-long}}
    - rejects: {apiVersion: v1, kind: Namespace, metadata: {name: team-long}}
    - rejects: {apiVersion: v1, kind: Node, metadata: {name: too-long}}
dryrun:
  sources:
    - *template
    - {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: ShortName, metadata: {name: a}, spec: {enforcementAction: dryrun}}
  spec: {action: Audit, resources: ["*"]}
Rego:
  sources:
    - {<<: *template, spec: {crd: {spec: {names: {kind: K8sBlockNodePort}}}, targets: [{target: admission.k8s.gatekeeper.sh, rego: package a}]}}
    - {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: K8sBlockNodePort, metadata: {name: a}}
  refused: "only Rego, which is not converted; in Dragnet's library, see no-node-port"
no template:
  sources: [{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: ShortName, metadata: {name: a}}]
  refused: the ConstraintTemplate of this kind was not given
Assign to every item, where a path is missing:
  sources:
    - &assign
      apiVersion: mutations.gatekeeper.sh/v1
      kind: Assign
      metadata: {name: a}
      spec:
        applyTo: &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
        location: "spec.containers[name: *].securityContext.privileged"
        parameters:
          assign: {value: false}
          pathTests: [{subPath: "spec.containers[name:*].securityContext.privileged", condition: MustNotExist}]
  spec: {failurePolicy: Ignore}
  checks:
    - given: {spec: {containers: [{name: a}, {name: b, securityContext: {privileged: true}}]}}
      patched: {spec: {containers: [{name: a, securityContext: {privileged: false}}, {name: b, securityContext: {privileged: true}}]}}
Assign creates a named item:
  sources:
    - <<: *assign
      spec: {applyTo: *pods, location: "spec.containers[name: *].env[name: MODE].value", parameters: {assign: {value: "1"}}}
  checks:
    - given: {spec: {containers: [{name: a}, {name: b, env: [{name: MODE, value: "0"}]}]}}
      patched: {spec: {containers: [{name: a, env: [{name: MODE, value: "1"}]}, {name: b, env: [{name: MODE, value: "1"}]}]}}
Assign creates none that must exist:
  sources:
    - <<: *assign
      spec:
        applyTo: *pods
        location: "spec.containers[name: proxy].env[name: MODE]"
        parameters:
          assign: {value: {name: MODE, value: a}}
          pathTests: [{subPath: "spec.containers[name: proxy]", condition: MustExist}, {subPath: "spec.containers[name: proxy].env", condition: MustExist}]
  checks:
    - allows: {}
    - allows: {spec: {containers: [{name: proxy}]}}
    - given: {spec: {containers: [{name: proxy, env: [{name: MODE, valueFrom: {}}]}]}}
      patched: {spec: {containers: [{name: proxy, env: [{name: MODE, value: a}]}]}}
AssignMetadata never replaces:
  sources:
    - apiVersion: mutations.gatekeeper.sh/v1
      kind: AssignMetadata
      metadata: {name: a}
      spec:
        match: {scope: Namespaced, kinds: [{apiGroups: ["*"], kinds: [Pod]}]}
        location: metadata.labels."shop.io/home"
        parameters: {assign: {fromMetadata: {field: namespace}}}
  checks:
    - {given: {}, patched: {metadata: {labels: {shop.io/home: default}}}}
    - allows: {metadata: {labels: {shop.io/home: own}}}
ModifySet:
  sources:
    - &set
      apiVersion: mutations.gatekeeper.sh/v1
      kind: ModifySet
      metadata: {name: a}
      spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {values: {fromList: [--safe, "1"]}}}
    - <<: *set
      metadata: {name: b}
      spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {operation: prune, values: {fromList: [--debug]}}}
  checks:
    - given: {spec: {containers: [{name: a}, {name: b, args: [--debug, --safe]}]}}
      patched: {spec: {containers: [{name: a, args: [--safe, "1"]}, {name: b, args: [--safe, "1"]}]}}
AssignImage:
  sources: [{apiVersion: mutations.gatekeeper.sh/v1alpha1, kind: AssignImage, metadata: {name: a}}]
  refused: this kind is not converted
a value twice in a set:
  sources:
    - <<: *set
      spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {values: {fromList: [a, a]}}}
  refused: the value is in the list twice
mutators end as if they were repeated:
  sources:
    - <<: *set
      spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {values: {fromList: [--safe]}}}
    - <<: *assign
      metadata: {name: b}
      spec: {applyTo: *pods, location: "spec.containers[name: *].tty", parameters: {assign: {value: true}}}
    - &proxy
      <<: *assign
      metadata: {name: c}
      spec:
        applyTo: *pods
        match: {labelSelector: {matchLabels: {mesh: "on"}}}
        location: "spec.containers[name: proxy].image"
        parameters: {assign: {value: proxy}}
    - apiVersion: mutations.gatekeeper.sh/v1
      kind: AssignMetadata
      metadata: {name: d}
      spec: {location: metadata.labels.mesh, parameters: {assign: {value: "on"}}}
  checks:
    - given: {}
      patched:
        metadata: {labels: {mesh: "on"}}
        spec: {containers: [{name: app, image: app, tty: true, args: [--safe]}, {name: proxy, image: proxy, tty: true, args: [--safe]}]}
the later of two mutators wins:
  sources:
    - {<<: *assign, spec: {applyTo: *pods, location: "spec.containers[name: *].image", parameters: {assign: {value: any}}}}
    - *proxy
  checks:
    - given: {metadata: {labels: {mesh: "on"}}}
      patched: {metadata: {labels: {mesh: "on"}}, spec: {containers: [{name: app, image: any}, {name: proxy, image: proxy}]}}
