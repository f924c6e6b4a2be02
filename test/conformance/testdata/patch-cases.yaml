# Patches, ordering, rejections and validation. Results are those of KubeMod 0.20 unless "differs" says why not. The format is described in ../cases_test.go.
- name: add a label
  patch: [{op: add, path: /metadata/labels/color, value: blue}]
  changes: [{op: add, path: /metadata/labels/color, value: blue}]
- name: add overwrites
  patch: [{op: add, path: /metadata/labels/app, value: other}]
  changes: [{op: replace, path: /metadata/labels/app, value: other}]
- name: same value gives no patch
  patch: [{op: add, path: /metadata/labels/app, value: web}]
  changes: []
- name: add creates missing maps
  object: bare
  patch: [{op: add, path: /metadata/labels/istio.io~1rev, value: canary}]
  changes: [{op: add, path: /metadata/labels, value: {istio.io/rev: canary}}]
- name: add creates several levels
  object: bare
  patch: [{op: add, path: /spec/a/b/c, value: '1'}]
  changes: [{op: add, path: /spec, value: {a: {b: {c: 1}}}}]
- name: add creates an escaped parent
  object: widget
  patch: [{op: add, path: /spec/a.io~1b/c, value: x}]
  changes: [{op: add, path: /spec/a.io~1b, value: {c: x}}]
  differs: escapes are honoured in created parents
- name: numeric label key on an object without labels
  object: bare
  patch: [{op: add, path: /metadata/labels/2024, value: kept}]
  changes: [{op: add, path: /metadata/labels, value: {'2024': kept}}]
  differs: labels and annotations are always maps
- name: append with -1
  patch: [{op: add, path: /spec/volumes/-1, value: "name: extra\nemptyDir: {}"}]
  changes: [{op: add, path: /spec/volumes/2, value: {emptyDir: {}, name: extra}}]
- name: append with -1 creates the list
  patch: [{op: add, path: /spec/imagePullSecrets/-1, value: 'name: pull'}]
  changes: [{op: add, path: /spec/imagePullSecrets, value: [{name: pull}]}]
- name: append with dash creates the list
  patch: [{op: add, path: /spec/imagePullSecrets/-, value: 'name: pull'}]
  changes: [{op: add, path: /spec/imagePullSecrets, value: [{name: pull}]}]
  differs: '- works like -1'
- name: append to an empty list
  patch: [{op: add, path: /spec/tolerations/-1, value: 'operator: Exists'}]
  changes: [{op: add, path: /spec/tolerations/0, value: {operator: Exists}}]
- name: insert at the front
  patch: [{op: add, path: /spec/containers/0/args/0, value: --first}]
  changes: [{op: add, path: /spec/containers/0/args/0, value: --first}]
- name: replace the last with -1
  patch: [{op: replace, path: /spec/containers/0/args/-1, value: --z}]
  changes: [{op: replace, path: /spec/containers/0/args/5, value: --z}]
- name: -1 inside a path is the last element
  patch: [{op: replace, path: /spec/containers/-1/image, value: alpine}]
  changes: [{op: replace, path: /spec/containers/2/image, value: alpine}]
- name: remove a key
  patch: [{op: remove, path: /metadata/labels/tier}]
  changes: [{op: remove, path: /metadata/labels/tier}]
- name: remove what is missing
  patch: [{op: remove, path: /metadata/nope/x}, {op: remove, path: /metadata/ownerReferences/0}, {op: remove, path: /spec/volumes/9}, {op: add, path: /metadata/labels/ran, value: ok}]
  changes: [{op: add, path: /metadata/labels/ran, value: ok}]
- name: operations see earlier ones
  patch: [{op: add, path: /spec/a, value: 'b: 1'}, {op: replace, path: /spec/a/b, value: '2'}]
  changes: [{op: add, path: /spec/a, value: {b: 2}}]
- name: value types
  object: widget
  patch: [{op: add, path: /spec/n, value: '8080'}, {op: add, path: /spec/s, value: '"8080"'}, {op: add, path: /spec/b, value: 'false'}, {op: add, path: /spec/sb, value: '"false"'}, {op: add, path: /spec/f, value: '1.5'}, {op: add, path: /spec/l, value: '[a, 1]'}, {op: add, path: /spec/q, value: 500m}]
  changes: [{op: add, path: /spec/f, value: 1.5}, {op: add, path: /spec/n, value: 8080}, {op: add, path: /spec/sb, value: 'false'}, {op: add, path: /spec/b, value: false}, {op: add, path: /spec/l, value: [a, 1]}, {op: add, path: /spec/q, value: 500m}, {op: add, path: /spec/s, value: '8080'}]
- name: YAML 1.1 scalars as kubectl reads them
  object: widget
  patch: [{op: add, path: /spec/on, value: 'yes'}, {op: add, path: /spec/mode, value: '0644'}, {op: add, path: /spec/day, value: '2024-05-01'}]
  changes: [{op: add, path: /spec/day, value: '2024-05-01'}, {op: add, path: /spec/mode, value: 420}, {op: add, path: /spec/on, value: true}]
- name: a label is always text
  patch: [{op: add, path: /metadata/labels/inject, value: 'true'}, {op: add, path: /metadata/annotations/version, value: '1.10'}]
  changes: [{op: add, path: /metadata/labels/inject, value: 'true'}, {op: add, path: /metadata/annotations/version, value: '1.10'}]
  differs: a field that Kubernetes types as a string gets the text as written
- name: an env value is always text
  patch: [{op: replace, path: /spec/containers/0/env/1/value, value: '0'}]
  changes: [{op: replace, path: /spec/containers/0/env/1/value, value: '0'}]
  differs: a field that Kubernetes types as a string gets the text as written
- name: large integers are left alone
  object: widget
  patch: [{op: add, path: /metadata/labels/a, value: b}]
  changes: [{op: add, path: /metadata/labels, value: {a: b}}]
- name: large integers are copied exactly
  object: widget
  patch: [{op: add, path: /spec/copy, value: '{{ .Target.spec.serial }}'}]
  changes: [{op: add, path: /spec/copy, value: 9007199254740993}]
  differs: integers are exact
- name: integers print without an exponent
  patch: [{op: add, path: /metadata/labels/uid, value: 'u{{ .Target.spec.securityContext.runAsUser }}'}]
  changes: [{op: add, path: /metadata/labels/uid, value: u1000680000}]
  differs: integers print without an exponent
- name: template with Target
  patch: [{op: add, path: /metadata/labels/of, value: '{{ .Target.metadata.name }}-{{ .Target.kind | lower }}'}]
  changes: [{op: add, path: /metadata/labels/of, value: web-pod}]
- name: template with Namespace
  patch: [{op: add, path: /metadata/labels/ns, value: '{{ .Namespace }}'}]
  changes: [{op: add, path: /metadata/labels/ns, value: dryrun-namespace}]
- name: Sprig on the root object
  patch: [{op: add, path: /metadata/labels/p, value: '{{ dig "spec" "nope" "none" .Target }}'}]
  changes: [{op: add, path: /metadata/labels/p, value: none}]
  differs: .Target is a plain map
- name: template with default
  patch: [{op: add, path: /metadata/labels/p, value: '{{ .Target.metadata.labels.nope | default "none" }}'}]
  changes: [{op: add, path: /metadata/labels/p, value: none}]
- name: a missing key never writes a placeholder
  patch: [{op: add, path: /metadata/annotations/p, value: '{{ .Target.metadata.labels.nope }}'}]
  changes: []
  differs: 'printing a missing key is an error of the rule, not the text <no value>'
- name: compare a number with a float
  patch: [{op: add, path: /metadata/labels/p, value: '{{ if gt .Target.spec.terminationGracePeriodSeconds 10.0 }}long{{ else }}short{{ end }}'}]
  changes: [{op: add, path: /metadata/labels/p, value: long}]
- name: compare a number with an integer
  patch: [{op: add, path: /metadata/labels/p, value: '{{ if gt .Target.spec.terminationGracePeriodSeconds 10 }}long{{ else }}short{{ end }}'}]
  changes: [{op: add, path: /metadata/labels/p, value: long}]
  differs: numbers compare whatever their Go type
- name: numeric text becomes a number outside text fields
  patch: [{op: replace, path: /spec/containers/0/ports/1/containerPort, value: '{{ index .Target.metadata.annotations "example.com/port" }}'}]
  changes: [{op: replace, path: /spec/containers/0/ports/1/containerPort, value: 9090}]
- name: toJson gives structure
  patch: [{op: add, path: /spec/containers/1/resources, value: '{{ (index .Target.spec.containers 0).resources | toJson }}'}]
  changes: [{op: add, path: /spec/containers/1/resources, value: {limits: {cpu: 500m, memory: 1Gi}}}]
- name: toYaml gives structure
  patch: [{op: add, path: /spec/containers/-1, value: "name: s\nenv:{{ (index .Target.spec.containers 0).env | toYaml | nindent 2 }}"}]
  changes: [{op: add, path: /spec/containers/3, value: {name: s, env: [{name: MODE, value: prod}, {name: DEBUG, value: '1'}]}}]
  differs: 'toYaml and fromYaml exist, as in Helm'
- name: quote gives text
  patch: [{op: add, path: /spec/hostname, value: '{{ .Target.metadata.labels.build | quote }}'}]
  changes: [{op: add, path: /spec/hostname, value: '123'}]
- name: text with YAML syntax stays text
  patch: [{op: add, path: /spec/containers/0/workingDir, value: '{{ index .Target.metadata.annotations "example.com/note" }}'}]
  changes: [{op: add, path: /spec/containers/0/workingDir, value: 'a: b # c'}]
  differs: text from the object cannot add structure
- name: text cannot add a field
  patch: [{op: add, path: /spec/containers/-1, value: "name: s\nimage: {{ index .Target.metadata.annotations \"example.com/extra\" }}"}]
  changes: [{op: add, path: /spec/containers/3, value: {name: s, image: "x\nsecurityContext: {privileged: true}"}}]
  differs: text from the object cannot add structure
- name: non-ASCII and angle brackets survive
  patch: [{op: add, path: /metadata/annotations/copy, value: '{{ index .Target.metadata.annotations "example.com/owner" }}'}]
  changes: [{op: add, path: /metadata/annotations/copy, value: Zoë <ops@example.com>}]
- name: a template cannot change the object
  patch: [{op: add, path: /metadata/labels/p, value: '{{ $_ := set .Target.metadata "name" "changed" }}x'}, {op: add, path: /metadata/labels/q, value: '{{ .Target.metadata.name }}'}]
  changes: [{op: add, path: /metadata/labels/p, value: x}, {op: add, path: /metadata/labels/q, value: web}]
  differs: only patch operations change the object
- name: select with two placeholders
  patch: [{op: replace, select: '$.spec.containers[*].ports[? @.containerPort == 80]', path: /spec/containers/#0/ports/#1/containerPort, value: '8080'}]
  changes: [{op: replace, path: /spec/containers/0/ports/0/containerPort, value: 8080}, {op: replace, path: /spec/containers/1/ports/1/containerPort, value: 8080}]
- name: select without results
  patch: [{op: add, select: '$.spec.initContainers[*]', path: /spec/initContainers/#0/tty, value: 'true'}]
  changes: []
- name: select on a plain path acts as a condition
  patch: [{op: add, select: $.metadata.labels.app, path: /metadata/labels/a, value: '{{ .SelectedItem }}'}, {op: add, select: $.metadata.labels.nope, path: /metadata/labels/b, value: x}]
  changes: [{op: add, path: /metadata/labels/a, value: web}]
- name: SelectedItem as text
  patch: [{op: replace, select: '$.spec.containers[? @.image =~ "^docker.io/"].image', path: /spec/containers/#0/image, value: '{{ regexReplaceAll "^docker.io/(.*)" .SelectedItem "mirror.example.com/${1}" }}'}]
  changes: [{op: replace, path: /spec/containers/0/image, value: 'mirror.example.com/shop/app:1.4.2'}]
- name: SelectKeyParts
  patch: [{op: add, select: '$.spec.containers[*]', path: /metadata/labels/c#0, value: 'n{{ index .SelectKeyParts 0 }}-{{ .#0 }}'}]
  changes: [{op: add, path: /metadata/labels/c0, value: n0-0}, {op: add, path: /metadata/labels/c1, value: n1-1}, {op: add, path: /metadata/labels/c2, value: n2-2}]
- name: a captured key with a slash is escaped
  patch: [{op: remove, select: '$.metadata.annotations[? @ == "kept"]', path: /metadata/annotations/#0}]
  changes: [{op: remove, path: /metadata/annotations/other.io~1keep}]
  differs: captured keys are escaped
- name: remove several list items
  patch: [{op: remove, select: '$.spec.containers[0].args[? @ == "--drop"]', path: /spec/containers/0/args/#0}]
  changes: [{op: replace, path: /spec/containers/0/args, value: [--a, --b, --c]}]
  differs: 'selected items are handled in document order, and removals do not shift each other'
- name: appends follow document order
  patch: [{op: add, select: '$.spec.containers[*].name', path: /spec/hostAliases/0/hostnames/-1, value: '{{ .SelectedItem }}'}]
  changes: [{op: add, path: /spec/hostAliases, value: [{hostnames: [app, proxy, tail]}]}]
  differs: 'selected items are handled in document order, and removals do not shift each other'
- name: selects see the rule's input
  patch: [{op: add, path: /spec/containers/-1, value: '{name: s, image: s}'}, {op: add, select: '$.spec.containers[*]', path: /spec/containers/#0/tty, value: 'true'}]
  changes: [{op: add, path: /spec/containers/3, value: {image: s, name: s}}, {op: add, path: /spec/containers/0/tty, value: true}, {op: add, path: /spec/containers/1/tty, value: true}, {op: add, path: /spec/containers/2/tty, value: true}]
- name: a percent sign in a selected path
  patch: [{op: add, select: '$.spec.containers[0].name', path: /metadata/annotations/50%d, value: x}]
  changes: [{op: add, path: /metadata/annotations/50%d, value: x}]
  differs: a path is not a format string
- name: replace of a missing key skips the whole rule
  patch: [{op: add, path: /metadata/labels/a, value: b}, {op: replace, path: /spec/nope/x, value: '1'}]
  changes: []
- name: a failing rule does not undo the others
  rules: [{patch: [{op: add, path: /metadata/labels/a, value: one}]}, {executionTier: 1, patch: [{op: replace, path: /spec/nope/x, value: '1'}]}, {executionTier: 2, patch: [{op: add, path: /metadata/labels/b, value: two}]}]
  changes: [{op: add, path: /metadata/labels/a, value: one}, {op: add, path: /metadata/labels/b, value: two}]
  differs: a failing rule is skipped alone
- name: a failing patch does not switch off rejections
  rules: [{patch: [{op: replace, path: /spec/nope/x, value: '1'}]}, {type: Reject}]
  changes: []
  rejections: [dryrun-namespace/r1]
  differs: a failing rule is skipped alone
- name: a higher tier sees a lower tier's result
  rules: [{executionTier: 5, match: [{select: $.metadata.labels.a, matchValue: one}], patch: [{op: add, path: /metadata/labels/b, value: '{{ .Target.metadata.labels.a }}-two'}]}, {executionTier: -5, patch: [{op: add, path: /metadata/labels/a, value: one}]}]
  changes: [{op: add, path: /metadata/labels/b, value: one-two}, {op: add, path: /metadata/labels/a, value: one}]
- name: rules of one tier all match the tier's input
  rules: [{patch: [{op: replace, path: /metadata/labels/app, value: api}]}, {match: [{select: $.metadata.labels.app, matchValue: api}], patch: [{op: add, path: /metadata/labels/saw-new, value: x}]}, {match: [{select: $.metadata.labels.app, matchValue: web}], patch: [{op: add, path: /metadata/labels/saw-old, value: '{{ .Target.metadata.labels.app }}'}]}]
  changes: [{op: add, path: /metadata/labels/saw-old, value: api}, {op: replace, path: /metadata/labels/app, value: api}]
- name: rules of one tier apply in name order
  rules: [{patch: [{op: add, path: /spec/tolerations/-1, value: 'key: first'}]}, {patch: [{op: add, path: /spec/tolerations/-1, value: 'key: second'}]}]
  changes: [{op: add, path: /spec/tolerations/0, value: {key: second}}, {op: add, path: /spec/tolerations/0, value: {key: first}}]
- name: rejections see the patched object
  rules: [{executionTier: 9, patch: [{op: add, path: /metadata/labels/owner, value: ops}]}, {type: Reject, match: [{select: $.metadata.labels.owner, negate: true}]}, {type: Reject, rejectMessage: 'owned by {{ .Target.metadata.labels.owner }}', match: [{select: $.metadata.labels.owner}]}]
  changes: [{op: add, path: /metadata/labels/owner, value: ops}]
  rejections: ['dryrun-namespace/r2: "owned by ops"']
- name: every rejection is reported
  object: service
  rules: [{type: Reject, rejectMessage: 'addresses {{ .Target.spec.externalIPs }} in {{ .Namespace }}'}, {type: Reject}]
  changes: []
  rejections: ['dryrun-namespace/r0: "addresses [192.0.2.10 198.51.100.7] in dryrun-namespace"', dryrun-namespace/r1]
- name: default operations include UPDATE
  object: service
  operation: UPDATE
  rules: [{patch: [{op: add, path: /metadata/labels/a, value: b}]}, {admissionOperations: [CREATE], patch: [{op: add, path: /metadata/labels/c, value: d}]}]
  changes: [{op: add, path: /metadata/labels, value: {a: b}}]
- name: default operations leave out DELETE
  operation: DELETE
  rules: [{type: Reject}, {type: Reject, admissionOperations: [DELETE], rejectMessage: protected}]
  changes: []
  rejections: ['dryrun-namespace/r1: "protected"']
- name: DELETE is never patched
  operation: DELETE
  rules: [{admissionOperations: [CREATE, DELETE], patch: [{op: add, path: /metadata/labels/a, value: b}]}]
  changes: []
  differs: the API server refuses a patch on DELETE
- name: last-applied follows the patch
  object: applied
  patch: [{op: add, path: /data/b, value: two}]
  changes: [{op: add, path: /data/b, value: two}, {op: replace, path: /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration, value: '{"apiVersion":"v1","data":{"a":"1","b":"two"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"applied"}}'}]
- name: last-applied gains no map that its author left out
  object: applied
  patch: [{op: add, path: /data/b, value: two}, {op: add, path: /metadata/labels/color, value: blue}]
  changes: [{op: add, path: /data/b, value: two}, {op: add, path: /metadata/labels/color, value: blue}]
  differs: the next kubectl apply would delete the label set-by
- name: last-applied is kept where the patch does not fit it
  object: applied
  patch: [{op: replace, path: /metadata/labels/set-by, value: rule}]
  changes: [{op: replace, path: /metadata/labels/set-by, value: rule}]
- name: last-applied is untouched without a match
  object: applied
  rules: [{match: [{select: $.nope}], patch: [{op: add, path: /data/b, value: two}]}]
  changes: []
- name: a patch that misses last-applied does not stop later ones from reaching it
  object: applied
  rules: [{patch: [{op: replace, path: /metadata/labels/set-by, value: rule}]}, {executionTier: 1, patch: [{op: add, path: /data/b, value: two}]}]
  changes: [{op: replace, path: /metadata/labels/set-by, value: rule}, {op: add, path: /data/b, value: two}, {op: replace, path: /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration, value: '{"apiVersion":"v1","data":{"a":"1","b":"two"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"applied"}}'}]
  differs: a failing rule is skipped alone
- name: Patch without operations
  rules: [{patch: []}]
  invalid: spec.patch
- name: Reject with operations
  rules: [{type: Reject, patch: [{op: remove, path: /a}]}]
  invalid: spec.patch
- name: unknown type
  rules: [{type: Mutate}]
  invalid: spec.type
- name: no criteria
  rules: [{type: Reject, match: []}]
  invalid: spec.match
  differs: 'a rule that can never work is refused when it is written, with the field''s path'
- name: misspelt field
  rules: [{type: Reject, match: [{select: $.kind, matchvalu: Job}]}]
  invalid: matchvalu
  differs: 'a rule that can never work is refused when it is written, with the field''s path'
- name: tier out of range
  rules: [{type: Reject, executionTier: 32767}]
  invalid: spec.executionTier
- name: broken namespace pattern
  rules: [{type: Reject, targetNamespaceRegex: (}]
  invalid: spec.targetNamespaceRegex
  differs: 'a rule that can never work is refused when it is written, with the field''s path'
- name: broken template
  patch: [{op: add, path: /a, value: '{{ .Target'}]
  invalid: 'spec.patch[0].value'
- name: constant value that is not YAML
  patch: [{op: add, path: /a, value: '{a: [}'}]
  invalid: 'spec.patch[0].value'
  differs: 'a rule that can never work is refused when it is written, with the field''s path'
- name: broken select on remove
  patch: [{op: remove, select: '$.a[', path: /a}]
  invalid: 'spec.patch[0].select'
  differs: 'a rule that can never work is refused when it is written, with the field''s path'
- name: path without a leading slash
  patch: [{op: add, path: metadata/labels/a, value: b}]
  invalid: 'spec.patch[0].path'
  differs: 'a rule that can never work is refused when it is written, with the field''s path'
- name: no access to the environment
  patch: [{op: add, path: /a, value: '{{ env "HOME" }}'}]
  invalid: env
- name: no access to the network
  rules: [{match: [{select: 'false'}], patch: [{op: add, path: /a, value: '{{ getHostByName "localhost" }}'}]}]
  invalid: getHostByName
  differs: 'a rule that can never work is refused when it is written, with the field''s path'
