---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: modruleexceptions.api.kubemod.io
spec:
  group: api.kubemod.io
  names:
    kind: ModRuleException
    listKind: ModRuleExceptionList
    plural: modruleexceptions
    singular: modruleexception
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.rules
      name: Rules
      type: string
    - jsonPath: .spec.action
      name: Action
      type: string
    - jsonPath: .spec.until
      name: Until
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: ModRuleException keeps rules of the system namespace away from
          some objects, without a change to those rules.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says which objects are spared, from which rules, and
              why.
            properties:
              action:
                description: 'Action is what the rules do instead of their own: Skip
                  (the default), Audit or Warn.'
                type: string
              match:
                description: |-
                  Match lists criteria that must all hold. For a rule with forEach they may read its item as @.
                  Without any, the exception covers the whole namespace.
                items:
                  description: |-
                    Criterion selects values from an object and compares them, as text, with the first of
                    matchValue, matchValues and matchRegex that is set. With none, a boolean is the answer and any
                    other result matches.
                  properties:
                    cel:
                      description: |-
                        CEL, instead of select, is a Kubernetes CEL expression over object, oldObject, request,
                        namespaceObject, params, refs, variables and, with forEach, item.
                      type: string
                    matchFor:
                      description: 'MatchFor says how many of the results must match:
                        Any (the default) or All.'
                      type: string
                    matchRegex:
                      description: MatchRegex is a pattern (RE2, not anchored) that
                        a result must match.
                      type: string
                    matchValue:
                      description: MatchValue is the text that a result must equal.
                      type: string
                    matchValues:
                      description: MatchValues lists texts, one of which a result
                        must equal.
                      items:
                        type: string
                      type: array
                    negate:
                      description: Negate inverts the answer.
                      type: boolean
                    select:
                      description: Select is an expression with JSONPath, such as
                        $.spec.containers[*].image.
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              namespaceSelector:
                description: NamespaceSelector, in the system namespace only, covers
                  the namespaces with these labels.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
              reason:
                description: Reason says why there is an exception.
                type: string
              rules:
                description: Rules names ModRules of the system namespace. The author
                  of the exception needs the verb except on each.
                items:
                  type: string
                type: array
              targetNamespaceRegex:
                description: |-
                  TargetNamespaceRegex, in the system namespace only, covers every namespace whose name matches, as
                  in a rule. With neither this nor namespaceSelector, such an exception covers cluster-scoped objects.
                type: string
              until:
                description: 'Until is when the exception ends: an RFC 3339 time,
                  or a date, which begins at midnight UTC.'
                type: string
            required:
            - reason
            - rules
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Status tells whether the exception is in effect.
            properties:
              conditions:
                description: 'Conditions holds Ready: true while the exception is
                  in effect, otherwise false with the reason.'
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      default: ""
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
