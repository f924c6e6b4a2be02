apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: imported-patterns, namespace: import-others}
spec:
  validationFailureAction: Enforce
  rules:
    - name: tags
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate: {message: no latest tag, pattern: {spec: {containers: [{image: "!*:latest"}]}}}
    - name: owner
      match: {any: [{resources: {kinds: [Pod]}}]}
      context: [{name: settings, configMap: {name: settings, namespace: import-others}}]
      mutate: {patchStrategicMerge: {metadata: {labels: {+(owner): "{{ settings.data.owner }}"}}}}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: imported-companion, namespace: import-others}
spec:
  rules:
    - name: account
      match: {any: [{resources: {kinds: [ConfigMap], names: [settings]}}]}
      generate:
        {apiVersion: v1, kind: ServiceAccount, name: "{{ request.object.data.owner }}", synchronize: true, generateExisting: true, data: {}}
---
apiVersion: policies.kyverno.io/v1
kind: NamespacedValidatingPolicy
metadata: {name: imported-cel, namespace: import-others}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}
  validations: [{expression: '!has(object.spec.hostPID)', message: no host PID}]
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: importedcount}
spec:
  crd: {spec: {names: {kind: ImportedCount}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source: {validations: [{expression: size(variables.anyObject.spec.containers) <= variables.params.most, message: too many}]}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ImportedCount
metadata: {name: imported-count}
spec: {parameters: {most: 1}, match: {kinds: [{apiGroups: [""], kinds: [Pod]}], namespaces: [import-others]}}
---
apiVersion: mutations.gatekeeper.sh/v1
kind: Assign
metadata: {name: imported-pull}
spec:
  applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}]
  match: {namespaces: [import-others]}
  location: "spec.containers[name: *].imagePullPolicy"
  parameters: {assign: {value: Never}}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: imported-copy, namespace: import-others}
spec:
  rules:
    - name: settings
      match: {any: [{resources: {kinds: [ServiceAccount], selector: {matchLabels: {copy: settings}}}}]}
      generate:
        apiVersion: v1
        kind: ConfigMap
        name: "for-{{ request.object.metadata.name }}"
        namespace: import-others
        synchronize: true
        clone: {namespace: import-others, name: settings}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: imported-cluster}
spec:
  validationFailureAction: Enforce
  rules:
    - name: ipc
      match: {any: [{resources: {kinds: [Pod], namespaces: [import-others]}}]}
      validate: {message: no host IPC, pattern: {spec: {=(hostIPC): false}}}
    - name: signed
      match: {any: [{resources: {kinds: [Pod], namespaces: [import-others]}}]}
      verifyImages: [{imageReferences: ["REGISTRY/shop/*"], attestors: [{entries: [{keys: {publicKeys: PUBLIC_KEY}}]}]}]
status: {ready: true}
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: agent, namespace: import-others}
spec:
  exceptions: [{policyName: imported-cluster, ruleNames: [ipc]}]
  match: {any: [{resources: {kinds: [Pod], namespaces: [import-others], names: [agent-*]}}]}
