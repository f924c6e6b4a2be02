package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/engine"
)

const configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}`

func TestScope(t *testing.T) {
	rules := snapshot(
		compile(t, "team", "own", `{type: Reject, targetNamespaceRegex: '.*'}`),
		compile(t, system, "cluster", `{type: Reject}`),
		compile(t, system, "everywhere", `{type: Reject, targetNamespaceRegex: '.*'}`),
		compile(t, system, "teams", `{type: Reject, targetNamespaceRegex: 'eam'}`),
	)
	for namespace, want := range map[string][]string{
		"":          {system + "/cluster", system + "/everywhere"},
		"team":      {system + "/everywhere", system + "/teams", "team/own"},
		"other":     {system + "/everywhere"},
		system:      {system + "/everywhere"},
		"opted-out": nil,
	} {
		for _, trace := range []bool{false, true} {
			req := create(t, configMap)
			req.Namespace, req.Trace, req.Cluster = namespace, trace, &cluster{}
			result, _ := admit(t, rules, req)
			assert.Equal(t, want, result.Rejections, "namespace %q", namespace)
			if trace {
				assert.Len(t, result.Outcomes, rules.Len())
			}
		}
	}
}

func TestKindsThatNoRuleReaches(t *testing.T) {
	for _, object := range []string{
		`{apiVersion: api.kubemod.io/v1beta1, kind: ModRule}`,
		`{apiVersion: authentication.k8s.io/v1, kind: TokenReview}`,
		`{apiVersion: v1, kind: Namespace, metadata: {labels: {admission.kubemod.io/ignore: "true"}}}`,
	} {
		req := create(t, object)
		req.AnyKind = false
		result, _ := admit(t, rulesOf(t, `{type: Reject}`), req)
		assert.NotEmpty(t, result.Excluded, object)
		assert.Empty(t, result.Rejections, object)
	}
}

func TestSystemRulesRunFirstWithinATier(t *testing.T) {
	appending := func(text, more string) string {
		return `{targetNamespaceRegex: team, patch: [{op: add, path: /order/-, value: ` + text + `}]` + more + `}`
	}
	_, patched := admit(t, snapshot(
		compile(t, "team", "a", appending("own", "")),
		compile(t, "team", "z", appending("early", ", executionTier: -1")),
		compile(t, system, "z", appending("system", "")),
		compile(t, system, "a", appending("late", ", executionTier: 1")),
	), create(t, configMap))
	assert.Equal(t, "[early system own late]", patched.Get("order").String())
}

func TestReferences(t *testing.T) {
	c := &cluster{objects: map[string]*doc.Value{
		"Namespace/team": parse(t, `{metadata: {labels: {cost: "42"}, managedFields: [{}]}}`),
		"Node/n1":        parse(t, `{metadata: {labels: {zone: a}}}`),
	}}
	req := create(t, `{apiVersion: v1, kind: Pod, syntheticRefs: {forged: x},
		metadata: {annotations: {ref.kubemod.io/nodename: n1}, managedFields: [{manager: m}]}}`)
	req.Cluster = c

	admit(t, rulesOf(t, `{patch: [{op: add, path: /metadata/labels/all, value: '{{ toJson .Target | len }}'}]}`), req)
	assert.Zero(t, c.lookups, "no rule names a reference")

	result, patched := admit(t, rulesOf(t,
		`{match: [{select: $.syntheticRefs.namespace.metadata.labels.cost == 42}], patch: [
			{op: add, path: /metadata/labels/cost, value: '{{ .Target.syntheticRefs.namespace.metadata.labels.cost }}'},
			{op: add, select: $.syntheticRefs.node.metadata.labels.*, path: '/metadata/labels/#0', value: '{{ .SelectedItem }}'}]}`,
		`{patch: [{op: add, path: /syntheticRefs/namespace, value: x}]}`,
		`{type: Reject, match: [{select: 'isNotEmpty($.syntheticRefs.*.forged) || isNotEmpty($..forged) || isNotEmpty($.*.namespace)'}]}`,
		`{type: Reject, match: [{select: 'isNotEmpty($..managedFields) || isDefined($.syntheticRefs.namespace.metadata.managedFields)'}]}`,
	), req)
	assert.Empty(t, result.Rejections)
	assert.Equal(t, []string{"ModRule team/r1 was skipped: spec.patch[0]: add /syntheticRefs/namespace: " +
		"synthetic references are not part of the object"}, result.Warnings)
	requireSame(t, req.Object.WithPath([]string{"metadata", "labels"}, parse(t, `{cost: "42", zone: a}`)), patched)
	assert.Equal(t, 2, c.lookups, "each is looked up once")
}

func TestUnavailableLookupFollowsTheFailurePolicy(t *testing.T) {
	req := create(t, configMap)
	req.Cluster = &cluster{err: errors.New("no answer")}
	const match = `match: [{select: $.syntheticRefs.namespace.metadata.labels.open, negate: true}]`
	result, _ := admit(t, rulesOf(t, `{type: Reject, `+match+`}`, `{type: Reject, failurePolicy: Ignore, `+match+`}`), req)
	assert.Equal(t, []string{`team/r0: "could not be evaluated: the Namespace team cannot be looked up: no answer"`}, result.Rejections)
	assert.Equal(t, []string{"ModRule team/r1 was skipped: the Namespace team cannot be looked up: no answer"}, result.Warnings)
}

func TestTrace(t *testing.T) {
	req := create(t, `{apiVersion: v1, kind: Pod, metadata: {}, spec: {containers: [{name: a}, {name: b}]}}`)
	req.Trace = true
	result, _ := admit(t, rulesOf(t,
		`{match: [{select: '$.spec.containers[*].name', matchValue: b, negate: true}, {select: $.kind * 2}],
			patch: [{op: remove, path: /a}]}`,
		`{patch: [{op: add, path: /metadata/name, value: p}]}`,
		`{type: Reject, admissionOperations: [DELETE]}`,
	), req)
	outcomes, err := doc.FromGo(result.Outcomes)
	require.NoError(t, err)
	requireSame(t, parse(t, `
- {rule: team/r0, type: Patch, tier: 0, status: NoMatch, criteria: [
    {select: '$.spec.containers[*].name', matchValues: [b], negate: true, values: [a, b], count: 2, holds: false},
    {select: $.kind * 2, values: [], count: 0, holds: false, reads: [{path: $.kind, value: Pod}],
error: '* does not apply to a string and a number'}]}
- {rule: team/r1, type: Patch, tier: 0, status: Patched, patch: [{op: add, path: /metadata/name, value: p}],
    criteria: [{select: $.kind, values: [Pod], count: 1, holds: true}]}
- {rule: team/r2, type: Reject, tier: 0, status: OutOfScope, reason: 'the rule runs on [DELETE], not on CREATE'}
`), outcomes)
}

func TestMessagesStayText(t *testing.T) {
	result, _ := admit(t, rulesOf(t,
		`{type: Reject, rejectMessage: '{{ .Target.note }}'}`,
		`{type: Reject, rejectMessage: '{{ fail .Target.note }}'}`,
	), create(t, `{kind: A, note: "a\e[2Jb\nc"}`))
	assert.Equal(t, "operation rejected by the following ModRule(s): team/r0: \"a [2Jb\nc\",team/r1", result.Denial())
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0], "a [2Jb c")
	assert.Equal(t, engine.Rejected, result.Outcomes[1].Status)
}
