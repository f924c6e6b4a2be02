---
# Source: dragnet/templates/namespace.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: "kubemod-system"
  labels:
    app.kubernetes.io/name: dragnet

---
# Source: dragnet/templates/disruption-budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
  namespace: "kubemod-system"
spec:
  # Unlike minAvailable, this lets a node be drained when there is only one replica.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: dragnet

---
# Source: dragnet/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
  namespace: "kubemod-system"
---
# Source: dragnet/templates/crd.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: modrules.api.kubemod.io
spec:
  group: api.kubemod.io
  names:
    kind: ModRule
    listKind: ModRuleList
    plural: modrules
    singular: modrule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .spec.action
      name: Action
      type: string
    - jsonPath: .spec.executionTier
      name: Tier
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.report.violations
      name: Violations
      type: integer
    - jsonPath: .status.generate.matched
      name: Matched
      type: integer
    - jsonPath: .status.generate.failed
      name: Failed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: ModRule patches or rejects the Kubernetes objects that match
          its criteria, or generates others for them.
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
            description: Spec says which objects the rule acts on, and what it does
              to them.
            properties:
              action:
                description: |-
                  Action is Enforce (the default), Warn, which changes and denies nothing but tells the client
                  what would have happened, or Audit, which only records that.
                type: string
              admissionOperations:
                description: |-
                  AdmissionOperations lists the operations that the rule runs on: CREATE, UPDATE, DELETE or CONNECT.
                  The default is CREATE and UPDATE. On DELETE the rule sees the stored object, and cannot patch it.
                items:
                  description: Operation is what a request does to an object.
                  type: string
                type: array
              allowExisting:
                description: |-
                  AllowExisting, on a Reject or Verify rule, lets an update keep the violations that the stored object
                  has, but add none.
                type: boolean
              exceptions:
                description: Exceptions lists the objects, or with forEach the items,
                  that the rule leaves out.
                items:
                  description: Exception keeps a rule away from what matches it.
                  properties:
                    match:
                      description: Match lists criteria that must all hold.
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
                            description: 'MatchFor says how many of the results must
                              match: Any (the default) or All.'
                            type: string
                          matchRegex:
                            description: MatchRegex is a pattern (RE2, not anchored)
                              that a result must match.
                            type: string
                          matchValue:
                            description: MatchValue is the text that a result must
                              equal.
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
                            description: Select is an expression with JSONPath, such
                              as $.spec.containers[*].image.
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    reason:
                      description: Reason says why there is an exception.
                      type: string
                    until:
                      description: 'Until is when the exception ends: an RFC 3339
                        time, or a date, which begins at midnight UTC.'
                      type: string
                  required:
                  - match
                  - reason
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              executionTier:
                description: |-
                  ExecutionTier orders Patch rules, lowest first, from -32767 to 32766. The rules of one tier
                  all match against the result of the tiers before it. The default is 0.
                format: int64
                type: integer
              failurePolicy:
                description: |-
                  FailurePolicy decides what happens to a request that the rule cannot judge, because Dragnet is
                  unreachable, the rule runs out of budget or a lookup or a registry is unavailable: Fail (the default)
                  refuses the request, and Ignore lets it pass.
                type: string
              forEach:
                description: |-
                  ForEach, on a Reject or Generate rule, is a select. Match is then judged for each of its results as @.
                  Each that matches is one rejection, or gets the entries of generate, which see it as .SelectedItem.
                type: string
              generate:
                description: Generate lists what a Generate rule keeps in existence
                  for each stored object that matches.
                items:
                  description: GenerateEntry is one object to generate.
                  properties:
                    match:
                      description: Match lists further criteria that the matched object
                        must meet to get this entry.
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
                            description: 'MatchFor says how many of the results must
                              match: Any (the default) or All.'
                            type: string
                          matchRegex:
                            description: MatchRegex is a pattern (RE2, not anchored)
                              that a result must match.
                            type: string
                          matchValue:
                            description: MatchValue is the text that a result must
                              equal.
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
                            description: Select is an expression with JSONPath, such
                              as $.spec.containers[*].image.
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    object:
                      description: |-
                        Object is a manifest, written as the value of a patch is, with a constant apiVersion and kind.
                        Without a namespace it lands in the matched Namespace, or beside the matched object. If it names
                        the matched object, it sets fields on that.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - object
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              generateOptions:
                description: GenerateOptions says when a Generate rule writes, and
                  what becomes of that.
                properties:
                  existing:
                    description: Existing, if false, limits the rule to objects that
                      were created after it. The default is true.
                    type: boolean
                  existingOnUpdate:
                    description: ExistingOnUpdate, with existing false, also takes
                      in an older object once someone updates it.
                    type: boolean
                  onRemove:
                    description: |-
                      OnRemove is what becomes of the objects and fields when the match or the rule ends: Delete (the
                      default), Keep, or KeepOnRuleDeletion, which deletes them only when the match ends.
                    type: string
                  sync:
                    description: |-
                      Sync is Always (the default), which keeps what is generated as the rule wants it, or Once, which
                      makes it if it was never made, and then leaves it to its users.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              match:
                description: |-
                  Match lists the criteria that must all hold for the rule to act. At least one is required,
                  unless the rule has forEach or is a Verify rule.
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
              messageExpression:
                description: |-
                  MessageExpression is CEL that gives the message of a Reject rule. If it fails or gives an empty
                  string, rejectMessage is used.
                type: string
              namespaceSelector:
                description: |-
                  NamespaceSelector limits the rule to objects in namespaces with these labels. A rule in the
                  system namespace then needs no targetNamespaceRegex; if it has both, both must hold.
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
              params:
                description: Params is free data, which the rule reads at $.syntheticRefs.params.
                x-kubernetes-preserve-unknown-fields: true
              patch:
                description: Patch lists the operations of a Patch rule. They apply
                  in order, all or none.
                items:
                  description: PatchOperation is one change to an object.
                  properties:
                    cel:
                      description: CEL gives the value, instead of value. It sees
                        the result of select as item.
                      type: string
                    op:
                      description: |-
                        Op is add (which creates missing parents), replace (which fails the rule if the target is
                        missing), remove (which does nothing if it is), merge (a deep merge, in which lists merge by
                        their keys and null deletes) or default (a merge that never changes what is set). With
                        applyConfiguration and jsonPatch, cel gives the change as in a MutatingAdmissionPolicy.
                      type: string
                    path:
                      description: |-
                        Path is a JSON pointer, such as /metadata/labels/team. At the end of an add, -1 and - append
                        to a list; elsewhere -1 is its last item. It may begin with . for the selected item, and hold
                        template actions, each of which stays within one step. Only applyConfiguration and jsonPatch need none.
                      type: string
                    prepend:
                      description: Prepend, on a merge or default, puts new items
                        at the start of their list.
                      type: boolean
                    select:
                      description: |-
                        Select runs the operation once for each result. The keys that its wildcards and filters took
                        are #0, #1, ... in path.
                      type: string
                    value:
                      description: |-
                        Value is a Go template with Sprig functions, whose output is read as YAML. It sees .Target,
                        .Namespace, .SelectedItem and .SelectKeyParts. It may also be a map, list, number or boolean,
                        in which each string is a template and stays a string.
                      x-kubernetes-preserve-unknown-fields: true
                    when:
                      description: When is a CEL test. The operation is left out where
                        it is false. It sees the result of select as item.
                      type: string
                  required:
                  - op
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              refs:
                description: Refs looks up other objects, which the rule reads at
                  $.syntheticRefs.<as>.
                items:
                  description: |-
                    Ref looks up an object by its name or, without one, a list of objects. Its author must be allowed
                    to read them.
                  properties:
                    apiVersion:
                      description: APIVersion is that of the objects, such as scheduling.k8s.io/v1.
                      type: string
                    as:
                      description: As names the result under $.syntheticRefs.
                      type: string
                    kind:
                      description: Kind is that of the objects, such as PriorityClass.
                      type: string
                    name:
                      description: Name is a template. The result is undefined if
                        there is no such object, or the name is empty or missing.
                      type: string
                    namespace:
                      description: |-
                        Namespace is a template. The default is the namespace of the object being admitted. Only a rule
                        in the system namespace may name another, or "*" for all.
                      type: string
                    selector:
                      description: |-
                        Selector narrows a list by labels: text such as "app=web", a map of labels, or matchLabels and
                        matchExpressions. It may hold template actions.
                      x-kubernetes-preserve-unknown-fields: true
                    where:
                      description: |-
                        Where narrows a list by the value of a field. It is answered from an index, so it takes no longer
                        among many objects than among few.
                      properties:
                        compareAs:
                          description: |-
                            CompareAs is Text (the default) or Host. Hosts are equal whatever their case, and *.example.com
                            stands for each host with one label in place of the *.
                          type: string
                        field:
                          description: Field is a path of keys and wildcards from
                            @, the object in the list, such as @.spec.rules[*].host.
                          type: string
                        in:
                          description: In is a select that gives the wanted values,
                            such as $.spec.rules[*].host.
                          type: string
                      required:
                      - field
                      - in
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - apiVersion
                  - as
                  - kind
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              rejectMessage:
                description: 'RejectMessage is what a Reject rule tells the client:
                  a Go template that sees .Target and .Namespace.'
                type: string
              resources:
                description: |-
                  Resources lists what the API server sends for this rule, such as pods/exec or
                  deployments.apps/scale. In the system namespace, "*" stands for all resources. Without it, that
                  follows from the criteria on the kind and apiVersion.
                items:
                  type: string
                type: array
              targetNamespaceRegex:
                description: |-
                  TargetNamespaceRegex widens a rule in the system namespace to every namespace whose name
                  matches. The pattern is not anchored, and cluster-scoped objects have an empty name, so ".*"
                  covers everything. Without it such a rule applies to cluster-scoped objects. It has no effect
                  in other namespaces, where a rule applies to the objects beside it.
                type: string
              type:
                description: |-
                  Type is Patch, to change the objects that match, Reject, to refuse them, Generate, to keep
                  other objects in existence for each, or Verify, to check the signatures of their images.
                type: string
              variables:
                description: Variables names values. CEL reads one as variables.<name>,
                  and a select as $.syntheticRefs.variables.<name>.
                items:
                  description: Variable is a named value. It is worked out when it
                    is first read.
                  properties:
                    cel:
                      description: CEL gives the value. It can read the variables
                        before it.
                      type: string
                    name:
                      description: Name is letters, digits and _.
                      type: string
                  required:
                  - cel
                  - name
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              verify:
                description: Verify says which images a Verify rule covers, and who
                  must have signed them.
                properties:
                  attestations:
                    description: Attestations lists those that an image must have,
                      each from any one of the signers.
                    items:
                      description: Attestation is a signed in-toto statement about
                        an image.
                      properties:
                        match:
                          description: Match lists criteria that must all hold, with
                            the statement as $.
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
                                description: 'MatchFor says how many of the results
                                  must match: Any (the default) or All.'
                                type: string
                              matchRegex:
                                description: MatchRegex is a pattern (RE2, not anchored)
                                  that a result must match.
                                type: string
                              matchValue:
                                description: MatchValue is the text that a result
                                  must equal.
                                type: string
                              matchValues:
                                description: MatchValues lists texts, one of which
                                  a result must equal.
                                items:
                                  type: string
                                type: array
                              negate:
                                description: Negate inverts the answer.
                                type: boolean
                              select:
                                description: Select is an expression with JSONPath,
                                  such as $.spec.containers[*].image.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        predicateType:
                          description: PredicateType is that of the statement, such
                            as https://slsa.dev/provenance/v1.
                          type: string
                      required:
                      - predicateType
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  images:
                    description: |-
                      Images lists patterns for the full name of an image, without its tag, such as registry.example.com/shop/**.
                      A * stays within one part of the name, and ** does not. Other images are left alone.
                    items:
                      type: string
                    type: array
                  minSigners:
                    description: |-
                      MinSigners is how many different signers must have signed an image. The default is 1. With 0, the
                      attestations alone decide.
                    format: int32
                    type: integer
                  pinOnly:
                    description: PinOnly adds digests to the images of Pods, and checks
                      no signature.
                    type: boolean
                  pullSecrets:
                    description: PullSecrets names the Secrets in the system namespace
                      with which Dragnet logs in to registries.
                    items:
                      type: string
                    type: array
                  signers:
                    description: Signers lists the keys and identities whose signatures
                      count. It is required, unless pinOnly is set.
                    items:
                      description: Signer is either a public key, or an issuer with
                        a subject.
                      properties:
                        issuer:
                          description: Issuer is the OIDC issuer in the certificate
                            of a keyless signature.
                          type: string
                        publicKey:
                          description: PublicKey is in PEM, as cosign generate-key-pair
                            writes it.
                          type: string
                        subject:
                          description: Subject is the email address or URI in that
                            certificate.
                          type: string
                        subjectRegex:
                          description: SubjectRegex, instead of subject, is a pattern
                            (RE2) that the whole subject must match.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  trustedRoot:
                    description: |-
                      TrustedRoot is a Sigstore trusted root as JSON: the certificate authorities and transparency logs for
                      signers with an issuer. The default is that of the public Sigstore service.
                    type: string
                required:
                - images
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - type
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Status tells whether the rule is in effect.
            properties:
              conditions:
                description: 'Conditions holds Ready: true once the rule is in effect,
                  otherwise false with the reason.'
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
              generate:
                description: Generate tells how far a Generate rule has come.
                properties:
                  failed:
                    description: Failed is how many of them lack something that could
                      not be generated, or keep something that could not be removed.
                    format: int32
                    type: integer
                  inSync:
                    description: InSync is how many of them have all that the rule
                      generates.
                    format: int32
                    type: integer
                  kinds:
                    description: Kinds is where Dragnet looks for what the rule has
                      made, also after the spec has changed.
                    items:
                      description: GeneratedKind is a kind that a rule may have written.
                      properties:
                        apiVersion:
                          description: APIVersion is that of the objects.
                          type: string
                        kind:
                          description: Kind is that of the objects.
                          type: string
                        matched:
                          description: Matched says that the rule may also have set
                            fields on matched objects of this kind.
                          type: boolean
                      required:
                      - apiVersion
                      - kind
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  made:
                    description: |-
                      Made has a short digest of each object that a rule with sync: Once has made, so that one which
                      its users have deleted is not made again.
                    type: string
                  matched:
                    description: Matched is the number of objects that the rule matches,
                      or cannot judge.
                    format: int32
                    type: integer
                  reasons:
                    description: Reasons explains the first few failures.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - failed
                - inSync
                - matched
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              report:
                description: Report counts the stored objects that break a Patch,
                  Reject or Verify rule.
                properties:
                  checked:
                    description: Checked is how many objects are in the rule's scope.
                    format: int32
                    type: integer
                  errors:
                    description: Errors is how many objects the rule fails on.
                    format: int32
                    type: integer
                  excepted:
                    description: Excepted is how many objects an exception spares.
                    format: int32
                    type: integer
                  message:
                    description: Message says what could not be listed, and gives
                      the role that would allow it.
                    type: string
                  time:
                    description: Time is when these counts were first found. A check
                      that finds the same writes nothing.
                    format: date-time
                    type: string
                  violations:
                    description: |-
                      Violations is how many objects the rule would reject or patch if they were created now. It is absent if
                      nothing could be checked.
                    format: int32
                    type: integer
                required:
                - checked
                - excepted
                - time
                type: object
            type: object
        required:
        - spec
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: dragnet/templates/crd.yaml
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

---
# Source: dragnet/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
rules:
  # The namespace and node references.
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
  # For lookups. Other kinds are added through dragnet-extra.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  # To learn of new kinds.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
  # To ask who may opt a namespace out, and what the author of a rule may do.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # Dragnet creates by server-side apply, to which resourceNames applies. Clusters that enforce
  # permissions on owner references demand delete of whoever sets one.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [dragnet]
    verbs: [get, list, watch, create, patch, update, delete]
  # This role owns the webhook configurations and the reports, so that they go when it goes.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [dragnet]
    verbs: [get]
  - apiGroups: [openreports.io, wgpolicyk8s.io]
    resources: [clusterreports, clusterpolicyreports]
    resourceNames: [dragnet]
    verbs: [list, create, patch, delete]
  # patch is for the finalizer of Generate rules.
  - apiGroups: [api.kubemod.io]
    resources: [modrules]
    verbs: [get, list, watch, patch]
  - apiGroups: [api.kubemod.io]
    resources: [modruleexceptions]
    verbs: [list, watch]
  - apiGroups: [api.kubemod.io]
    resources: [modrules/status, modruleexceptions/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # To judge the whole workload when it is scaled, and the owners of a Pod that breaks a rule.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get]
  # To annotate a Pod with the node that it is being bound to.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, patch]
  # To judge stored workloads, to look them up, and to find the workload of a Pod. Other kinds are added through dragnet-extra.
  - apiGroups: [""]
    resources: [pods, replicationcontrollers]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch]
  - apiGroups: [openreports.io, wgpolicyk8s.io]
    resources: [reports, policyreports]
    resourceNames: [dragnet]
    verbs: [list, create, patch, delete]
---
# Source: dragnet/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: dragnet-extra
  labels:
    app.kubernetes.io/name: dragnet
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {admission.kubemod.io/aggregate-to-dragnet: "true"}
---
# Source: dragnet/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: dragnet-view
  labels:
    app.kubernetes.io/name: dragnet
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [api.kubemod.io]
    resources: [modrules, modruleexceptions]
    verbs: [get, list, watch]
  - apiGroups: [openreports.io, wgpolicyk8s.io]
    resources: [reports, policyreports]
    verbs: [get, list, watch]
---
# Source: dragnet/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dragnet}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: "kubemod-system"}
---
# Source: dragnet/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: dragnet-extra
  labels:
    app.kubernetes.io/name: dragnet
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dragnet-extra}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: "kubemod-system"}
---
# Source: dragnet/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
  namespace: "kubemod-system"
rules:
  # With a name, create allows only a server-side apply of that name. See also secret-policy.yaml.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [dragnet-certificate]
    verbs: [get, list, watch, create, patch, update]
  # Leader election, and the record of what each replica has loaded.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [dragnet, dragnet-replicas]
    verbs: [get, list, watch, patch, update]
  # The notice of an uninstall; see uninstall-hooks.yaml.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [dragnet-uninstall]
    verbs: [list, watch]
---
# Source: dragnet/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
  namespace: "kubemod-system"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dragnet}
subjects:
  - {kind: ServiceAccount, name: dragnet, namespace: "kubemod-system"}

---
# Source: dragnet/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
  namespace: "kubemod-system"
spec:
  selector:
    app.kubernetes.io/name: dragnet
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8082, targetPort: metrics}

---
# Source: dragnet/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
  namespace: "kubemod-system"
spec:
  replicas: 2
  # A replica goes only once its successor has been ready for long enough to have an endpoint everywhere.
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: dragnet
  template:
    metadata:
      labels:
        app.kubernetes.io/name: dragnet
    spec:
      serviceAccountName: dragnet
      # Preferred, so that a cluster of one node runs every replica too.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: dragnet
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: dragnet
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dragnet
          image: "localhost/dragnet:dev"
          imagePullPolicy: "IfNotPresent"
          args:
            - serve
            - --enable-leader-election
            - --cluster-modrules-namespace=$(POD_NAMESPACE)
            - --webhook-addr=:9443
            - --operator-metrics-addr=:8082
            - --operator-health-probe-addr=:8083
            - "--default-failure-policy=Fail"
          env:
            # kustomize moves the objects to another namespace, but rewrites no flag.
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: metrics, containerPort: 8082}
            - {name: probes, containerPort: 8083}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 1
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"100m","memory":"128Mi"}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}

---
# Source: dragnet/templates/exception-policy.yaml
# Dragnet records who writes a ModRuleException, and checks again and again that they may except its rules. This keeps
# that record true while Dragnet's webhooks are not registered.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: dragnet-exceptions
  labels:
    app.kubernetes.io/name: dragnet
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
        authorizer.group("api.kubemod.io").resource("modrules").namespace("kubemod-system").check("except").allowed() ||
        authorizer.group("").resource("groups").check("impersonate").allowed()
      reason: Forbidden
      message: while Dragnet's webhooks are not registered, only those who may except every rule can write a ModRuleException
---
# Source: dragnet/templates/secret-policy.yaml
# Whoever may create a Secret, even under one name, can have Kubernetes fill it with the token of any
# service account in its namespace. This keeps Dragnet's right to its certificate from meaning that.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [secrets], resourceNames: [dragnet-certificate], operations: [CREATE]}
  validations:
    - expression: object.?type.orValue("") != "kubernetes.io/service-account-token"
      message: dragnet-certificate cannot be a service account token
---
# Source: dragnet/templates/exception-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: dragnet-exceptions
  labels:
    app.kubernetes.io/name: dragnet
spec:
  policyName: dragnet-exceptions
  validationActions: [Deny]

---
# Source: dragnet/templates/secret-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: dragnet
  labels:
    app.kubernetes.io/name: dragnet
spec:
  policyName: dragnet
  validationActions: [Deny]
