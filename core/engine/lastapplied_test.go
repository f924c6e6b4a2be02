package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
)

var annotation = []string{"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"}

func applied(t *testing.T, object, manifest string) *doc.Value {
	return parse(t, object).WithPath(annotation, doc.NewString(string(parse(t, manifest).AppendSortedJSON(nil))+"\n"))
}

func TestLastApplied(t *testing.T) {
	const widget = `{apiVersion: a.io/v1, kind: W, items: [{name: injected}, {name: a, defaulted: 1}],
		ports: [{port: 1, d: 1}, {port: 2, d: 1}]}`
	const manifest = `{items: [{name: a}], ports: [{port: 2}]}`
	for _, c := range []struct{ name, object, manifest, rule, want string }{
		{"items are found by name", widget, manifest, `{patch: [{op: add, path: /items/1/x, value: '1'}]}`,
			`{items: [{name: a, x: 1}], ports: [{port: 2}]}`},
		{"or by content", widget, manifest, `{patch: [{op: replace, path: /ports/1/port, value: '3'}]}`,
			`{items: [{name: a}], ports: [{port: 3}]}`},
		{"an item that it lacks does not fit", widget, manifest, `{patch: [{op: add, path: /items/0/x, value: '1'}]}`, manifest},
		{"nor is another removed in its place", widget, manifest, `{patch: [{op: remove, path: /items/0}]}`, manifest},
		{"an append", widget, manifest, `{patch: [{op: add, path: /items/-, value: 'name: z'}]}`,
			`{items: [{name: a}, {name: z}], ports: [{port: 2}]}`},
		{"a rule for CREATE only", widget, manifest, `{admissionOperations: [CREATE], patch: [{op: add, path: /x, value: '1'}]}`, manifest},
		{"frozen fields", pod(`{}`), `{spec: {}}`,
			`{patch: [{op: add, path: /spec/hostname, value: h}, {op: add, path: /metadata/labels/a, value: b}]}`, `{spec: {},
				metadata: {labels: {a: b}}}`},
		{"Argo CD", `{kind: W, metadata: {annotations: {argocd.argoproj.io/tracking-id: x}}}`, `{}`, addLabel, `{}`},
		{"no room", `{kind: W}`, `{}`, `{patch: [{op: add, path: /x, value: ` + strings.Repeat("x", 256<<10) + `}]}`, `{}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			req := create(t, `{}`)
			req.Object = applied(t, c.object, c.manifest)
			result, patched := admit(t, rulesOf(t, c.rule), req)
			assert.NotEmpty(t, result.Patch)
			assert.Equal(t, applied(t, `{}`, c.want).Get(annotation...).Text(), patched.Get(annotation...).Text())
		})
	}
}

func TestLastAppliedThatIsNotJSONIsLeftAlone(t *testing.T) {
	req := create(t, configMap)
	req.Object = req.Object.WithPath(annotation, doc.NewString("{broken"))
	result, patched := admit(t, rulesOf(t, addLabel), req)
	assert.Len(t, result.Patch, 1)
	assert.Equal(t, "{broken", patched.Get(annotation...).Text())
}

// The manifest has no labels and the annotation has the rule's, so kubectl sends "labels: null".
func TestSecondApplyKeepsTheLabelsOfOthers(t *testing.T) {
	req := update(t, `{}`, `{}`)
	req.OldObject = applied(t, `{kind: W, metadata: {labels: {seen: x, former: x, others: x}}}`,
		`{metadata: {labels: {seen: x, former: x}}}`)
	req.Object = applied(t, `{kind: W}`, `{metadata: {}}`)
	_, patched := admit(t, rulesOf(t, addLabel), req)
	requireSame(t, parse(t, `{seen: x, others: x}`), patched.Get("metadata", "labels"))
}
