package rule_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/rule"
	"dragnet/core/yamldoc"
)

func errorsOf(t *testing.T, text string) []string {
	v, err := yamldoc.Parse(text)
	require.NoError(t, err)
	compiled, errs := rule.Load(v.JSON(), "system", nil)
	require.Equal(t, len(errs) == 0, compiled != nil)
	var texts []string
	for _, err := range errs {
		texts = append(texts, err.Error())
	}
	return texts
}

func TestEveryErrorIsReportedWithItsPath(t *testing.T) {
	assert.Equal(t, []string{
		`metadata.namspace: Forbidden: unknown field; did you mean "namespace"?`,
		`spec.match[0].matchvalue: Forbidden: unknown field; did you mean "matchValue"?`,
		`spec.match[1].matchValues[0]: Invalid value: must be a string, not a number; put it in quotes`,
		`spec.match[2]: Invalid value: must be a map, not a string`,
		`spec.failurePolicy: Unsupported value: "Open": supported values: "Fail", "Ignore"`,
		`spec.admissionOperations[0]: Unsupported value: "create": supported values: "CREATE", "UPDATE", "DELETE", "CONNECT"`,
		`spec.match[1].select: Required value: a criterion needs a select, such as $.kind, or cel`,
		`spec.patch[0].op: Unsupported value: "copy": supported values: "add", "replace", "remove", "merge", "default", ` +
			`"applyConfiguration", "jsonPatch"`,
		`spec.patch[0].path: Invalid value: "/a/#0": #0 needs a select with a wildcard or filter to capture it`,
		`spec.patch[1].path: Invalid value: "/a~b": ~ must be followed by 0 (for ~) or 1 (for /)`,
		`spec.patch[1].value: Invalid value: #1 is not captured: each wildcard or filter captures one key, from #0, and the select has 1`,
		`spec.rejectMessage: Forbidden: only a Reject rule has this field`,
	}, errorsOf(t, `
metadata: {namspace: a}
spec:
  type: Patch
  failurePolicy: Open
  admissionOperations: [create]
  rejectMessage: never
  match: [{select: $.kind, matchvalue: Pod}, {matchValues: [1]}, $.kind]
  patch:
    - {op: copy, path: '/a/#0'}
    - {op: add, select: '$.a[*].b', path: /a~b, value: '{{ .#1 }}'}
`))
}

func TestWhatIsNoRule(t *testing.T) {
	assert.Equal(t, []string{"ModRule: Invalid value: must be a map, not a list"}, errorsOf(t, `[]`))
	assert.Equal(t, []string{"ModRule: Invalid value: larger than 1536 KiB"}, errorsOf(t, "a: "+strings.Repeat("x", rule.MaxSize)))
	assert.Contains(t, errorsOf(t, `{apiVersion: api.kubemod.io/v1, kind: ModRule}`)[0], `apiVersion: Unsupported value`)
}

// KubeMod stores its defaults and an empty status, and accepts these oddities.
func TestRuleAsKubeModStoresIt(t *testing.T) {
	assert.Empty(t, errorsOf(t, `
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: r, creationTimestamp: "2023-01-01T00:00:00Z", generation: 3, managedFields: [{fieldsV1: {"f:spec": {}}}]}
spec:
  type: Patch
  admissionOperations: [CREATE, UPDATE]
  executionTier: 0
  targetNamespaceRegex: ""
  match: [{select: $.kind, matchFor: Any, matchValue: Pod, matchValues: [], negate: false}]
  patch: [{op: remove, path: /a, value: unused}, {op: add, path: /b}, {op: add, select: $..a, path: '/#7', value: ""}]
status: {}
`))
}

func TestMistakesInTheAdditions(t *testing.T) {
	const reject, patch = `type: Reject, match: [{select: $.kind}], `, `type: Patch, match: [{select: $.kind}],
		patch: [{op: remove, path: /a}], `
	const ref = `apiVersion: v1, kind: ConfigMap`
	for _, c := range []struct{ spec, want string }{
		{
			`type: Reject, refs: [{as: class, ` + ref + `}], match: [{select: $.syntheticRefs.klass}]`,
			`spec.match[0].select: Invalid value: the reference "klass" is neither built in nor ` +
				`the as of an entry in spec.refs; did you mean "class"?`,
		},
		{reject + `rejectMessage: '{{ .Target.syntheticRefs.nope.a }}'`, `spec.rejectMessage: Invalid value: the reference "nope"`},
		{reject + `refs: [{as: params, ` + ref + `}]`, `spec.refs[0].as: Invalid value: "params": the name is reserved`},
		{reject + `refs: [{as: a-b, ` + ref + `}]`, `spec.refs[0].as: Invalid value: "a-b": must be a letter`},
		{reject + `refs: [{as: a, ` + ref + `}, {as: a, ` + ref + `}]`, `spec.refs[1].as: Duplicate value`},
		{reject + `refs: [{as: a, kind: A}]`, `spec.refs[0].apiVersion`},
		{reject + `refs: [{as: a, apiVersion: v1, kind: pods}]`, `spec.refs[0].kind`},
		{
			reject + `refs: [{as: a, ` + ref + `, name: '{{ .Target.syntheticRefs.a }}'}]`,
			`spec.refs[0].name: Invalid value: a lookup can read only those before it`,
		},
		{reject + `refs: [{as: a, ` + ref + `, namespace: '{{ .Target.a }}'}]`, `spec.refs[0].namespace: Forbidden`},
		{reject + `refs: [{as: a, ` + ref + `, name: a, selector: a}]`, `spec.refs[0].selector: Forbidden`},
		{reject + `refs: [{as: a, ` + ref + `, selector: 'a in ('}]`, `spec.refs[0].selector`},
		{reject + `refs: [{as: a, ` + ref + `, selector: {a: 'b,c'}}]`, `"b,c" cannot be part of a label`},
		{
			reject + `namespaceSelector: {matchExpressions: [{key: a, operator: Is}]}`,
			`spec.namespaceSelector.matchExpressions[0].operator`,
		},
		{`type: Reject, match: [` + strings.Repeat(`{select: $.a, matchRegex: '.{999}'},`, 30) + `]`, `the rule is too large`},
		{`type: Reject, match: [{cel: 'object.a.matches("(")'}]`, `spec.match[0].cel`},
		{reject + `action: Deny`, `spec.action: Unsupported value`},
		{reject + `resources: ['pods/*']`, `spec.resources[0]`},
		{reject + `forEach: '@.a'`, `spec.forEach: Invalid value: "@.a": @ stands for`},
		{reject + `exceptions: [{match: [{select: $.a}]}]`, `spec.exceptions[0].reason: Required`},
		{reject + `exceptions: [{reason: r}]`, `spec.exceptions[0].match: Required`},
		{reject + `exceptions: [{match: [{select: $.a}], reason: r, until: soon}]`, `spec.exceptions[0].until`},
		{patch + `forEach: $.a`, `spec.forEach: Forbidden: only a Reject or Generate rule has this field`},
		{patch + `allowExisting: true`, `spec.allowExisting: Forbidden`},
		{`type: Reject, match: [{select: '@.a'}]`, `spec.match[0].select: Invalid value: "@.a": @ stands for`},
		{
			`type: Reject, match: [{cel: 'objet.a'}]`,
			`spec.match[0].cel: Invalid value: "objet.a": line 1, column 1: undeclared reference to 'objet'`,
		},
		{`type: Reject, match: [{cel: '1 + 1'}]`, `must give a bool, not int`},
		{`type: Reject, match: [{cel: 'item == 1'}]`, `item exists only in a rule with forEach`},
		{`type: Reject, match: [{cel: 'true', select: $.a}]`, `spec.match[0].cel: Forbidden`},
		{
			`type: Patch, match: [{select: $.a}], patch: [{op: add, path: ./a}]`,
			`spec.patch[0].path: Invalid value: "./a": a path that begins with . needs a select`,
		},
		{`type: Patch, match: [{select: $.a}], patch: [{op: add, path: '/a/{{ .b'}]`, `spec.patch[0].path`},
		{`type: Patch, match: [{select: $.a}], patch: [{op: merge, path: /a}]`, `spec.patch[0].value: Required`},
		{
			`type: Patch, match: [{select: $.a}], patch: [{op: add, path: /a, value: {b: ['{{']}}]`,
			`spec.patch[0].value: Invalid value: b: item 0: line 1`,
		},
	} {
		spec, want := c.spec, c.want
		errs := errorsOf(t, "spec: {"+spec+"}")
		require.Len(t, errs, 1, spec)
		assert.Contains(t, errs[0], want)
	}
}
