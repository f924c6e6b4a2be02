package engine_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const noPrivileged = `{type: Reject, targetNamespaceRegex: .*, forEach: '$.syntheticRefs.containers[*]',
	match: [{select: '@.privileged'}], rejectMessage: '{{ .SelectedItem.name }}'}`

// excepted returns the system rule r with exceptions, whose field "in" is their namespace.
func excepted(t *testing.T, spec string, exceptions ...string) *store.Snapshot {
	var all []*rule.Exception
	for _, fields := range exceptions {
		given := parse(t, "{"+fields+"}")
		spec := doc.NewObject(append(parse(t, `{rules: [r], reason: old}`).Members(), given.Without("in").Members()...)...)
		e, errs := rule.LoadException(doc.NewObject().With("spec", spec).JSON(), system, func(m *v1beta1.ModRuleException) {
			m.Namespace, m.Name = cmp.Or(given.Get("in").Text(), "team"), "x"
		})
		require.Empty(t, errs)
		all = append(all, e)
	}
	return snapshot(rule.ApplyExceptions([]*rule.Rule{compile(t, system, "r", spec)}, all)...)
}

func statuses(result *engine.Result) (all []string) {
	for _, o := range result.Outcomes {
		all = append(all, string(o.Status)+" "+o.Reason)
	}
	return all
}

func TestExceptionObjects(t *testing.T) {
	const onlyA, rejected = `match: [{select: '@.name', matchValue: a}]`, "Rejected a; b"
	const spared = "Exempt there is an exception: old (ModRuleException "
	for _, c := range []struct {
		exceptions, want []string
		warnings         int
	}{
		{exceptions: []string{``}, want: []string{spared + "team/x)"}},
		{exceptions: []string{`in: other`}, want: []string{rejected}},
		{exceptions: []string{`rules: [another]`}, want: []string{rejected}},
		{exceptions: []string{onlyA}, want: []string{"Rejected b"}},
		{exceptions: []string{`match: [{cel: 'item.name == "b"'}]`}, want: []string{"Rejected a"}},
		{exceptions: []string{`action: Audit`}, want: []string{"WouldReject a; b"}},
		{exceptions: []string{`action: Warn`}, want: []string{"WouldReject a; b"}, warnings: 1},
		{exceptions: []string{`action: Warn, ` + onlyA}, want: []string{"Rejected b", "WouldReject a"}, warnings: 1},
		{exceptions: []string{`action: Warn`, `action: Audit, ` + onlyA}, want: []string{"WouldReject b", "WouldReject a"}, warnings: 1},
		{exceptions: []string{`action: Warn`, `action: Skip`}, want: []string{spared + "team/x)"}},
		{exceptions: []string{`until: '2020-01-01'`}, want: []string{rejected + " (the ModRuleException team/x ('old') expired on 2020-01-01)"}},
		{exceptions: []string{`until: '2020-01-01', match: [{cel: object.nope}]`}, want: []string{rejected}},
		{exceptions: []string{`in: ` + system}, want: []string{rejected}},
		{exceptions: []string{`targetNamespaceRegex: ^te, in: ` + system}, want: []string{spared + system + "/x)"}},
		{exceptions: []string{`namespaceSelector: {matchLabels: {tier: dev}}, in: ` + system}, want: []string{spared + system + "/x)"}},
		{exceptions: []string{`namespaceSelector: {matchLabels: {tier: prod}}, in: ` + system}, want: []string{rejected}},
	} {
		req := create(t, pod(`{containers: [{name: a, privileged: true}, {name: b, privileged: true}]}`))
		req.Cluster = &cluster{objects: map[string]*doc.Value{"Namespace/team": parse(t, `{metadata: {labels: {tier: dev}}}`)}}
		result, _ := admit(t, excepted(t, noPrivileged, c.exceptions...), req)
		assert.Equal(t, c.want, statuses(result), c.exceptions)
		assert.Len(t, result.Warnings, c.warnings, c.exceptions)
		assert.Equal(t, result.Outcomes[0].Status == engine.Rejected, result.Denial() != "", c.exceptions)
	}
}

func TestExceptionObjectsForOtherRules(t *testing.T) {
	const patching = `{targetNamespaceRegex: .*, patch: [{op: add, path: /metadata/labels/a, value: b}]}`
	result, _ := admit(t, excepted(t, patching, `action: Warn`), create(t, pod(`{}`)))
	assert.Empty(t, result.Patch)
	assert.Equal(t, []string{"ModRule kubemod-system/r would patch this: add /metadata/labels"}, result.Warnings)
	assert.Equal(t, v1beta1.Warn, result.Outcomes[0].Rule.Action)

	result, _ = admit(t, excepted(t, patching, `match: [{select: '@.name', negate: true}]`), create(t, pod(`{}`)))
	assert.NotEmpty(t, result.Patch, "a rule without forEach has no item to spare")

	result, _ = admit(t, excepted(t, `{type: Reject, action: Audit, targetNamespaceRegex: .*}`, `action: Warn`), create(t, pod(`{}`)))
	assert.Empty(t, result.Warnings, "an exception makes no rule stricter")

	const onNamespaces = `match: [{select: $.kind, matchValue: Namespace}]`
	generating := `{type: Generate, generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}}], ` + onNamespaces + `}`
	for _, c := range []struct {
		spec, name string
		want       engine.Status
	}{
		{generating, "team", engine.Exempt}, {generating, "other", engine.Generated},
		{`{type: Reject, ` + onNamespaces + `}`, "team", engine.Rejected},
	} {
		req := create(t, `{apiVersion: v1, kind: Namespace, metadata: {name: `+c.name+`}}`)
		req.Namespace, req.Generate = "", true
		result, _ = admit(t, excepted(t, c.spec, ``), req)
		assert.Equal(t, c.want, result.Outcomes[0].Status, c)
	}
}
