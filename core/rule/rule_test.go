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
	compiled, errs := rule.Load(v.JSON(), nil)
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
		`spec.match[1].select: Required value: a criterion needs a select, such as $.kind`,
		`spec.patch[0].op: Unsupported value: "copy": supported values: "add", "replace", "remove"`,
		`spec.patch[0].path: Invalid value: "/a/#0": #0 needs a select with a wildcard or filter to capture it`,
		`spec.patch[1].path: Invalid value: "/a~b": ~ must be followed by 0 (for ~) or 1 (for /)`,
		`spec.patch[1].value: Invalid value: #1 is not captured: each wildcard or filter captures one key, from #0, and the select has 1`,
		`spec.rejectMessage: Forbidden: only a Reject rule has a message`,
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
