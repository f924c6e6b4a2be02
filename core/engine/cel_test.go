package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
)

const threeContainers = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a}, {name: b}, {name: c}]}}`

func TestCELOperations(t *testing.T) {
	jsonPatch := func(items string) string { return `{op: jsonPatch, cel: '[` + items + `]'}` }
	applied := func(names string) string {
		return `{op: applyConfiguration, cel: 'Object{spec: Object.spec{containers: [` + names + `].map(n, {"name": n})}}'}`
	}
	for operations, want := range map[string]string{
		applied(`"x"`):           "a b c x",
		applied(`"x", "b"`):      "a x b c",
		applied(`"c", "x", "a"`): "b c x a",
		`{op: merge, prepend: true, path: /spec/containers, value: [{name: x}, {name: c}, {name: z}]}`:                   "x z a b c",
		`{op: remove, select: '$.spec.containers[*]', when: 'item.name != "b"', path: .}`:                                "b",
		`{op: add, select: '$.spec.containers[*]', path: ./name, cel: 'item.name + object.metadata.name'}`:               "ap bp cp",
		jsonPatch(`JSONPatch{op: "move", from: "/spec/containers/2", path: "/spec/containers/0"}`):                       "c a b",
		jsonPatch(`{"op": "remove", "path": "/spec/containers/0"}, {"op": "remove", "path": "/spec/containers/0"}`):      "c",
		jsonPatch(`{"op": "remove", "path": "/spec/containers/0"}, {"op": "test", "path": "/kind", "value": "Service"}`): "a b c",
		applied(`"x"`) + ", " +
			jsonPatch(`{"op": "add", "path": "/spec/containers/0/name", "value": object.spec.containers[3].name + "2"}`): "x2 b c x",
		jsonPatch(`{"op": "add", "path": "/spec/containers/0/name", "value": "d"}, ` +
			`{"op": "copy", "from": "/spec/containers/0", "path": "/spec/containers/-"}, ` +
			`{"op": "replace", "path": "/spec/containers/3/name", "value": "e"}`): "d b c e",
	} {
		result, patched := admit(t, rulesOf(t, `patch: [`+operations+`]`), create(t, threeContainers))
		var names []string
		for _, m := range patched.Get("spec", "containers").Members() {
			names = append(names, m.Value.Get("name").Text())
		}
		assert.Equal(t, want, strings.Join(names, " "), operations)
		assert.Empty(t, result.Warnings, operations)
	}
}

func TestAJSONPatchFailsAsInTheAPIServer(t *testing.T) {
	for item, want := range map[string]string{
		`{"op": "add", "path": "/metadata/labels/a", "value": "b"}`:     "the parent of that place is missing",
		`{"op": "remove", "path": "/spec/hostname"}`:                    "there is nothing at that place",
		`{"op": "add", "path": "/spec/hostname"}`:                       "there is no value",
		`{"op": "append", "path": "/spec"}`:                             "op must be",
		`{"op": "add", "path": "spec", "value": 1}`:                     "a path begins with /",
		`{"op": "add", "path": "/syntheticRefs", "value": 1}`:           "not part of the object",
		`{"op": "add", "path": "/spec/x", "value": quantity("1")}`:      "no JSON value",
		`{"op": "add", "path": "/spec/hostname", "value": object.nope}`: "no such key",
	} {
		result, _ := admit(t, rulesOf(t, `{failurePolicy: Fail, patch: [{op: jsonPatch, cel: '[`+item+`]'}]}`), create(t, threeContainers))
		require.Len(t, result.Rejections, 1, item)
		assert.Contains(t, result.Rejections[0], want)
	}
}

func TestVariablesFollowTheObjectAndTheItem(t *testing.T) {
	result, _ := admit(t, rulesOf(t, `
type: Reject
variables: [{name: broken, cel: object.nope}, {name: upper, cel: item.name.upperAscii()}, {name: all, cel: object.spec.containers}]
forEach: $.syntheticRefs.variables.all[*]
match: [{cel: 'variables.upper != "B"'}, {cel: 'variables.broken || true'}]
messageExpression: 'item.name == "a" ? variables.upper : variables.broken'
rejectMessage: plain`), create(t, threeContainers))
	assert.Equal(t, []string{`team/r0: "A"`, `team/r0: "plain"`}, result.Rejections)
	assert.Empty(t, result.Warnings)

	rules := rulesOf(t, `{type: Reject, allowExisting: true, variables: [{name: r, cel: object.replicas}], match: [{cel: variables.r > 1}]}`)
	result, _ = admit(t, rules, update(t, `{kind: A, replicas: 1}`, `{kind: A, replicas: 2}`))
	assert.Len(t, result.Rejections, 1)
}

func TestVariablesAreChargedOnceAndCannotOutgrowTheBudget(t *testing.T) {
	chain := func(step string) string {
		variables := []string{`{name: v0, cel: '[1]'}`}
		for i := 1; i < 60; i++ {
			variables = append(variables, fmt.Sprintf(`{name: v%d, cel: '`+step+`'}`, i, i-1, i-1))
		}
		return `{variables: [` + strings.Join(variables, ", ") + `], patch: [{op: add, path: /x, cel: variables.v59}]}`
	}
	result, _ := admit(t, rulesOf(t, chain(`[variables.v%d[0] * variables.v%d[0]]`)), create(t, `{kind: A}`))
	assert.Empty(t, result.Rejections)
	result, _ = admit(t, rulesOf(t, chain(`[variables.v%d, variables.v%d]`)), create(t, `{kind: A}`))
	require.Len(t, result.Rejections, 1)
	assert.Contains(t, result.Rejections[0], "budget")
}

func TestGlobsAreCharged(t *testing.T) {
	object := fmt.Sprintf(`{kind: A, text: %s, glob: '*%sb'}`, strings.Repeat("a", 50_000), strings.Repeat("a", 20_000))
	for _, criterion := range []string{`{cel: 'matchesGlob(object.text, object.glob)'}`, `{select: 'matchesGlob($.text, $.glob)'}`} {
		result, _ := admit(t, rulesOf(t, `{type: Reject, match: [`+criterion+`]}`), create(t, object))
		require.Len(t, result.Rejections, 1)
		assert.Contains(t, result.Rejections[0], "budget")
	}
}

func TestASecretStaysHiddenBehindAVariable(t *testing.T) {
	for _, message := range []string{`messageExpression: variables.key`, `rejectMessage: '{{ .Target.syntheticRefs.variables.key }}'`} {
		req := create(t, `{apiVersion: v1, kind: Pod}`)
		req.Secrets = engine.HideSecrets
		req.Cluster = &cluster{objects: map[string]*doc.Value{"Secret/s": parse(t, `{kind: Secret, data: {key: hunter2}}`)}}
		rules := rulesOf(t, `{type: Reject, refs: [{as: s, apiVersion: v1, kind: Secret, name: s}], `+
			`variables: [{name: key, cel: refs.s.data.key}], `+message+`}`)
		result, _ := admit(t, rules, req)
		require.Len(t, result.Rejections, 1)
		assert.NotContains(t, result.Rejections[0], "hunter2")
	}
}

func TestWhatCELReadsOfALookupIsKnown(t *testing.T) {
	r := compile(t, "team", "r", `
refs: [{as: one, apiVersion: v1, kind: ConfigMap, name: c}, {as: many, apiVersion: v1, kind: Service}]
variables: [{name: a, cel: refs.one.data.a}]
patch: [{op: add, path: /x, when: 'refs.many.exists(s, has(s.spec.ports))', cel: variables.a}]`)
	assert.Contains(t, r.Lookups[0].Reads, []string{"data", "a"})
	assert.Empty(t, r.Lookups[1].Reads[0], "each object of a list is read whole")
}

func TestMistakesWithVariablesAreRefused(t *testing.T) {
	for spec, want := range map[string]string{
		`variables: [{name: a, cel: variables.b}, {name: b, cel: '1'}]`:                      `there is no variable "b" before this`,
		`variables: [{name: a, cel: '1'}, {name: a, cel: '2'}]`:                              `Duplicate value: "a"`,
		`variables: [{name: a-b, cel: '1'}]`:                                                 `must be letters`,
		`variables: [{name: a, cel: item}], match: [{cel: variables.a}]`:                     `item exists only`,
		`variables: [{name: a, cel: item}], match: [{select: $.syntheticRefs.variables.a}]`:  `only CEL can read it`,
		`variables: [{name: ab, cel: '1'}], match: [{select: $.syntheticRefs.variables.ac}]`: `there is no variable "ac"`,
		`match: [{cel: 'size(refs) > 0'}]`:                                                   `refs must be followed by a name`,
		`match: [{cel: has(refs.nope)}]`:                                                     `the reference "nope" is neither`,
		`messageExpression: '1'`:                                                             `must give a string, not int`,
		`type: Patch, patch: [{op: jsonPatch, cel: 'Object{}'}]`:                             `must give a list`,
		`type: Patch, patch: [{op: add, path: /a, value: 1, cel: '1'}]`:                      `cel or a value, not both`,
		`type: Patch, patch: [{op: add, value: 1}]`:                                          `a path begins with /`,
	} {
		defaults := parse(t, `{type: Reject, match: [{select: $.kind}]}`)
		whole := doc.NewObject().With("spec", doc.NewObject(append(defaults.Members(), parse(t, "{"+spec+"}").Members()...)...))
		_, errs := rule.Load(whole.JSON(), system, func(m *v1beta1.ModRule) { m.Namespace = "team" })
		assert.ErrorContains(t, errs.ToAggregate(), want, spec)
	}
}
