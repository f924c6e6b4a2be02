package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOperations(t *testing.T) {
	const object = `{apiVersion: example.com/v1, kind: W, spec: {l: [a, b, c], m: [{id: 1}, {id: 2}], none: null, s: text}}`
	for _, c := range []struct{ name, patch, field, want string }{
		{"-2 inserts before the last", `{op: add, path: /spec/l/-2, value: x}`, "l", `[a, b, x, c]`},
		{"remove the last", `{op: remove, path: /spec/l/-1}`, "l", `[a, b]`},
		{"a null parent is replaced", `{op: add, path: /spec/none/a, value: x}`, "none", `{a: x}`},
		{"a large number is a key", `{op: add, path: /spec/ports/8080, value: x}`, "ports", `{"8080": x}`},
		{"labels are text in any metadata", `{op: add, path: /spec/t/metadata/labels/0, value: "1.10"}`, "t",
			`{metadata: {labels: {"0": "1.10"}}}`},
		{"remove below a scalar", `{op: remove, path: /spec/s/a}`, "s", `text`},
		{"insert before each", `{op: add, select: '$.spec.l[*]', path: '/spec/l/#0', value: x}`, "l", `[x, a, x, b, x, c]`},
		{"removals of two operations do not shift each other",
			`{op: remove, select: '$.spec.l[? @ == "a"]', path: '/spec/l/#0'},
				{op: remove, select: '$.spec.l[? @ == "b"]', path: '/spec/l/#0'}`, "l", `[c]`},
		{"a selected item is followed when it moves",
			`{op: add, path: /spec/m/0, value: 'id: 0'}, {op: add, select: '$.spec.m[? @.id == 2]', path: '/spec/m/#0/x', value: 'true'}`,
			"m", `[{id: 0}, {id: 1}, {id: 2, x: true}]`},
		{"a selected item that was removed is passed over",
			`{op: remove, path: /spec/m/0}, {op: replace, select: '$.spec.m[*]', path: '/spec/m/#0/id',
				value: '{{ .#0 }}'}`, "m", `[{id: 1}]`},
		{"a union runs in document order", `{op: add, select: '$.spec.l[2,0]', path: /spec/o/-, value: '{{ .SelectedItem }}'}`, "o",
			`[a, c]`},
		{"descent captures its way", `{op: replace, select: '$.spec..id', path: '/spec/#0/#1/id', value: '{{ join "-" .SelectKeyParts }}'}`,
			"m", `[{id: m-0}, {id: m-1}]`},
		{"a false select selects nothing", `{op: add, select: '$.kind == "X"', path: /spec/s, value: x}`, "s", `text`},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, patched := admit(t, rulesOf(t, `{patch: [`+c.patch+`]}`), create(t, object))
			assert.Empty(t, result.Warnings)
			requireSame(t, parse(t, c.want), patched.Get("spec", c.field))
		})
	}
}

func TestPatchThatCannotApplyFailsItsRuleAlone(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a}]}}`
	for _, c := range []struct{ operation, want string }{
		{`{op: add, path: /spec/containers/5, value: '{}'}`, `/spec/containers is a list of 1 items, and has no place "5"`},
		{`{op: add, path: /spec/volumes/3/name, value: v}`, `"volumes" is an empty list, and has no place "3"`},
		{`{op: add, path: /metadata/name/x, value: v}`, `/metadata/name is a string, not a map or a list`},
		{`{op: add, path: /spec/hostname/x, value: v}`, `"hostname" takes a string, and has no members`},
		{`{op: replace, path: /spec/hostname, value: v}`, `there is nothing to replace`},
		{`{op: add, path: /spec/hostPID, value: maybe}`, `the field takes a boolean, but the value is a string`},
		{`{op: add, path: /spec/priority, value: '3000000000'}`, `takes a 32-bit integer`},
		{`{op: add, path: /metadata/labels/a, value: 'a: b'}`, `takes a string, but the value is a map; quote the value`},
		{`{op: add, path: /spec/overhead/cpu, value: lots}`, `takes a quantity`},
		{`{op: add, path: /spec/overhead/cpu, value: '"1e-999999999"'}`, `takes a quantity`},
		{`{op: add, path: /spec/containers/-, value: '{ports: [{hostPort: x}]}'}`, `the field /ports/0/hostPort takes a 32-bit integer`},
		{`{op: replace, path: /kind, value: Job}`, `cannot change apiVersion or kind`},
	} {
		operation, want := c.operation, c.want
		result, patched := admit(t, rulesOf(t,
			`{patch: [{op: add, path: /metadata/labels/first, value: x}, `+operation+`]}`,
			`{patch: [{op: add, path: /metadata/labels/second, value: x}]}`,
		), create(t, pod))
		require.Len(t, result.Warnings, 1, operation)
		assert.Contains(t, result.Warnings[0], want)
		assert.Empty(t, result.Rejections)
		requireSame(t, parse(t, `{second: x}`), patched.Get("metadata", "labels"))
	}
}

func TestScalarsInTextFieldsStayText(t *testing.T) {
	_, patched := admit(t, rulesOf(t, `{patch: [{op: add, path: /spec/containers/-, value: '
		{name: 010, workingDir: null, args: [yes, 1.50, null], env: [{name: A, value: {{ .Target.empty }} }],
		 ports: [{containerPort: 80}], resources: {limits: {cpu: 1}}}'}]}`),
		create(t, `{apiVersion: v1, kind: Pod, empty: "", spec: {}}`))
	requireSame(t, parse(t, `[{name: "010", workingDir: null, args: ["yes", "1.50", "null"], env: [{name: A, value: ""}],
		ports: [{containerPort: 80}], resources: {limits: {cpu: 1}}}]`), patched.Get("spec", "containers"))
}

func TestChangesThatCancelOutGiveNoPatch(t *testing.T) {
	result, _ := admit(t, rulesOf(t,
		`{patch: [{op: add, path: /metadata/generateName, value: x}]}`, `{patch: [{op: remove, path: /metadata/generateName}]}`,
	), create(t, configMap))
	assert.Empty(t, result.Patch)
}
