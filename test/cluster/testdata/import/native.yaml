apiVersion: v1
kind: ConfigMap
metadata: {name: limits, namespace: import-native}
data: {replicas: "3", registry: registry.example.com/}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: imported-limits}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
    excludeResourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], resourceNames: [free], operations: ["*"]}]
  matchConditions: [{name: running, expression: '!object.spec.?paused.orValue(false)'}]
  variables:
    - {name: foreign, expression: 'object.spec.template.spec.containers.filter(c, !c.image.startsWith(params.data.registry))'}
  validations:
    - {expression: object.spec.replicas <= int(params.data.replicas), messageExpression: '"MESSAGE: at most " + params.data.replicas + "."'}
    - {expression: size(variables.foreign) == 0, message: 'MESSAGE: foreign image.', messageExpression: string(object.nope)}
    - {expression: '!has(object.metadata.annotations) || object.metadata.annotations.owner != namespaceObject.metadata.name'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: imported-limits}
spec:
  policyName: imported-limits
  validationActions: [Deny]
  paramRef: {name: limits, namespace: import-native, parameterNotFoundAction: Deny}
  matchResources:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: import-native}}
    objectSelector: {matchExpressions: [{key: exempt, operator: DoesNotExist}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: imported-names}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  validations: [{expression: '!object.metadata.name.startsWith("bad")', message: 'MESSAGE: bad name.'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: imported-names}
spec:
  policyName: imported-names
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: import-native}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: imported-sidecar}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  variables: [{name: count, expression: size(object.spec.containers)}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{containers: [
            Object.spec.containers{name: "proxy", image: "proxy:" + string(variables.count)},
            Object.spec.containers{name: "app", image: "app:2", env: [Object.spec.containers.env{name: "B", value: "2"}]}]}}
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: "add", path: "/spec/hostname", value: "of-" + string(variables.count)},
           JSONPatch{op: "test", path: "/spec/restartPolicy", value: "Always"}]
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          [JSONPatch{op: "add", path: "/spec/nodeSelector/" + jsonpatch.escapeKey("shop.io/pool"), value: "a"},
           JSONPatch{op: "copy", from: "/spec/containers/0/name", path: "/spec/subdomain"}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: imported-sidecar}
spec:
  policyName: imported-sidecar
  matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: import-native}}}
