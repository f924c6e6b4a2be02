package engine_test

import (
	"cmp"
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
	const head = `apiVersion: apps/v1, kind: Deployment, `
	const web = `{` + head + `metadata: {labels: {a: b}}, spec: {template: {spec: {containers: [{name: injected},
{name: a, image: x, tty: true, env: [{name: A}, {name: THEIRS}], ports: [{containerPort: 53}]}]}}}}`
	with := func(labels, container, more string) string {
		return `{metadata: {labels: {a: b` + labels + `}}, spec: {template: {spec: {containers: [
{name: a, ports: [{containerPort: 53}], ` + cmp.Or(container, `image: x, env: [{name: A}]`) + `}` + more + `]}}}}`
	}
	manifest := with("", "", "")
	patching := func(operations string) string {
		return `{patch: [` + strings.ReplaceAll(operations, "path: C", "path: /spec/template/spec/containers") + `]}`
	}
	const label = `{op: add, path: /metadata/labels/c, value: d}`
	for _, c := range []struct{ name, object, manifest, rule, want string }{
		{"a key in the author's map", web, manifest, patching(label), with(", c: d", "", "")},
		{"items are found by their key", web, manifest, patching(`{op: replace, path: C/1/image, value: z}`),
			with("", `image: z, env: [{name: A}]`, "")},
		{"an item in the author's list", web, manifest, patching(`{op: merge, path: C/1/env, value: [{name: B}]}`),
			with("", `image: x, env: [{name: A}, {name: B}]`, "")},
		{"a sidecar, behind a criterion", web, manifest, `{match: [{select: '$.spec..name', matchValue: z, negate: true}], ` +
			patching(`{op: add, path: C/-, value: {name: z}}`)[1:], with("", "", ", {name: z}")},
		{"someone else's item", web, manifest, patching(`{op: add, path: C/0/image, value: z}`), manifest},
		{"nor is another removed in its place", web, manifest, patching(`{op: remove, path: C/0}`), manifest},
		{"a map that the author left out", web, manifest, patching(`{op: add, path: /spec/template/metadata/labels/a, value: b}`),
			manifest},
		{"a list that the author left out", web, manifest, patching(`{op: add, path: C/1/args/-, value: b}`), manifest},
		{"an item with another's key", web, manifest,
			patching(`{op: add, path: C/1/ports/-, value: {containerPort: 53, protocol: UDP}}`), manifest},
		{"a field that someone else set", web, manifest, patching(`{op: add, path: C/1/tty, value: false}`), manifest},
		{"a default, which others may override", web, manifest, patching(`{op: default, path: /metadata/labels/c, value: d}`), manifest},
		{"the same, behind a criterion", web, manifest,
			`{match: [{select: $.metadata.labels.c, negate: true}], patch: [` + label + `]}`, manifest},
		{"all of a rule or nothing", web, manifest, patching(label + `, {op: add, path: C/1/args/-, value: b}`), manifest},
		{"a rule for CREATE only", web, manifest, `{admissionOperations: [CREATE], patch: [{op: add, path: /spec/paused, value: ` +
			`true}]}`, manifest},
		{"frozen fields", pod(`{}`), `{metadata: {annotations: {}}, spec: {}}`,
			`{patch: [{op: add, path: /spec/hostname, value: h}, {op: add, path: /metadata/annotations/a, value: b}]}`,
			`{spec: {}, metadata: {annotations: {}}}`},
		{"finalizers", `{kind: W, metadata: {finalizers: [own, other]}}`, `{metadata: {finalizers: [own]}}`,
			`{patch: [{op: merge, path: /metadata/finalizers/-, value: rule}]}`, `{metadata: {finalizers: [own]}}`},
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

// The manifest has no labels and KubeMod put the rule's into the annotation, so kubectl sends "labels: null".
func TestSecondApplyKeepsTheLabelsOfOthers(t *testing.T) {
	req := update(t, `{}`, `{}`)
	req.OldObject = applied(t, `{kind: W, metadata: {labels: {seen: x, former: x, others: x}}}`,
		`{metadata: {labels: {seen: x, former: x}}}`)
	req.Object = applied(t, `{kind: W}`, `{metadata: {}}`)
	_, patched := admit(t, rulesOf(t, addLabel), req)
	requireSame(t, parse(t, `{seen: x, others: x}`), patched.Get("metadata", "labels"))
}
