# Dragnet records who writes a ModRuleException, and checks again and again that they may except its rules. This keeps
# that record true while Dragnet's webhooks are not registered.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: dragnet-exceptions
  labels:
    {{ include "dragnet.labels" . }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [api.kubemod.io], apiVersions: ["*"], resources: [modruleexceptions], operations: [CREATE, UPDATE]}
  variables:
    - name: author
      expression: object.metadata.?annotations[?"admission.kubemod.io/author"].orValue("")
    - name: unchanged
      expression: >-
        oldObject != null && object.?spec == oldObject.?spec &&
        variables.author == oldObject.metadata.?annotations[?"admission.kubemod.io/author"].orValue("")
    # How Dragnet's record of this user begins.
    - name: own
      expression: >-
        ('{"username":' + strings.quote(request.userInfo.username) +
        (request.userInfo.?uid.orValue("") == "" ? "" : ',"uid":' + strings.quote(request.userInfo.uid)) +
        ',"groups":[' + request.userInfo.groups.map(group, strings.quote(group)).join(",") + "]")
        .replace("&", r"\u0026").replace("<", r"\u003c").replace(">", r"\u003e")
  validations:
    # Whoever may impersonate can bring an author along, as in a restore from a backup.
    - expression: >-
        variables.unchanged || variables.author.startsWith(variables.own) ||
        authorizer.group("api.kubemod.io").resource("modrules").namespace({{ .Release.Namespace | quote }}).check("except").allowed() ||
        authorizer.group("").resource("groups").check("impersonate").allowed()
      reason: Forbidden
      message: while Dragnet's webhooks are not registered, only those who may except every rule can write a ModRuleException
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: dragnet-exceptions
  labels:
    {{ include "dragnet.labels" . }}
spec:
  policyName: dragnet-exceptions
  validationActions: [Deny]
