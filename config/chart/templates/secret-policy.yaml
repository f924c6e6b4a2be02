# Whoever may create a Secret, even under one name, can have Kubernetes fill it with the token of any
# service account in its namespace. This keeps Dragnet's right to its certificate from meaning that.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "dragnet.clusterMetadata" . }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [secrets], resourceNames: [dragnet-certificate], operations: [CREATE]}
  validations:
    - expression: object.?type.orValue("") != "kubernetes.io/service-account-token"
      message: dragnet-certificate cannot be a service account token
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "dragnet.clusterMetadata" . }}
spec:
  policyName: dragnet
  validationActions: [Deny]
