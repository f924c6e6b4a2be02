package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
)

const (
	aNamespace = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, uid: u, labels: {size: "7"}}}`
	aService   = `{apiVersion: v1, kind: Service, metadata: {name: web, namespace: team}}`
)

// generated runs a rule that is beside the object, or in the system namespace if that is in none.
func generated(t *testing.T, object, fields string, others ...*rule.Rule) *engine.Result {
	req := create(t, object)
	req.Generate, req.Namespace = true, req.Object.Get("metadata", "namespace").Text()
	namespace := req.Namespace
	if namespace == "" {
		namespace = system
	}
	r := compile(t, namespace, "g", `{type: Generate, match: [{select: $.kind, matchValues: [Namespace, Service, Node]}], `+fields+`}`)
	result, _ := admit(t, snapshot(append(others, r)...), req)
	return result
}

func TestWhatIsGenerated(t *testing.T) {
	for name, c := range map[string]struct{ object, entries, want string }{
		"in the matched Namespace": {aNamespace,
			`[{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c},
				data: {count: 5, size: '{{ .Target.metadata.labels.size }}'}}}]`,
			`[{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, data: {count: "5", size: "7"}}]`},
		"beside the matched object, from text": {aService,
			`[{object: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Target.metadata.name }}}\n` +
				`{{ if .Namespace }}immutable: true{{ end }}"}]`,
			`[{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: team}, immutable: true}]`},
		"cluster-scoped, and elsewhere": {aNamespace,
			`[{object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r, namespace: x}}},
			  {object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: x}}}]`,
			`[{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}},
				{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: x}}]`},
		"entries with criteria, merged where they name one object": {aNamespace,
			`[{object: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: x, b: x}}}},
			  {object: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {b: z}}},
			match: [{select: $.metadata.labels.size}]},
			  {object: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {c: z}}},
			match: [{select: $.metadata.labels.other}]}]`,
			`[{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: x, b: z}}}]`},
		"without nulls and what the server sets": {aNamespace,
			`[{object: "{apiVersion: v1, kind: Service, metadata: {{ toJson .Target.metadata }}, spec: null, status: {}}"}]`,
			`[{apiVersion: v1, kind: Service, metadata: {name: shop, namespace: shop, labels: {size: "7"}}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			result := generated(t, c.object, "generate: "+c.entries)
			require.Empty(t, result.Warnings)
			requireSame(t, parse(t, c.want), doc.NewList(result.Generated...))
			assert.Empty(t, result.Patch)
		})
	}
}

func TestAGenerateRuleThatFailsGivesNothing(t *testing.T) {
	const fine = `{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: fine, namespace: team}}}`
	for _, c := range []struct{ object, entry, want string }{
		{aService, `{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Target.nope }}'}}`, "spec.generate[1]"},
		{aService, `{apiVersion: v1, kind: ConfigMap}`, "no metadata.name"},
		{aService, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a/b}}`, `metadata.name "a/b" may not contain '/'`},
		{aService, `{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ repeat 2000 "x" }}'}}`,
			"metadata.name is longer than 1024 bytes"},
		{aNamespace, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: ..}}`, `metadata.namespace ".." may not be '..'`},
		{aService, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: [x]}`, "the field /data takes a map"},
		{aService, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: '{{ "other" }}'}}`, "only in its own"},
		{aService, `{apiVersion: v1, kind: Namespace, metadata: {name: web}}`, "only in its own"},
		{aService, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, '{{ "kind" }}': Secret}`, "changes apiVersion or kind"},
		{aService, `{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ range until 9999999 }}x{{ end }}'}}`, "budget"},
		{`{apiVersion: v1, kind: Node, metadata: {name: n1}}`, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}`,
			"needs a metadata.namespace"},
	} {
		result := generated(t, c.object, "generate: ["+fine+", {object: "+c.entry+"}]")
		assert.Empty(t, result.Generated, c.entry)
		assert.Empty(t, result.Rejections, c.entry)
		require.Len(t, result.Outcomes, 1)
		assert.Equal(t, engine.Failed, result.Outcomes[0].Status)
		assert.Contains(t, result.Outcomes[0].Reason, c.want)
	}
}

func TestGenerateRulesSeeWhatWouldBeStored(t *testing.T) {
	const entries = `generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Target.metadata.labels.app }}'}}}]`
	labelling := compile(t, "team", "p", `{patch: [{op: add, path: /metadata/labels/app, value: patched}]}`)
	assert.Equal(t, "ConfigMap team/patched", engine.RefOf(generated(t, aService, entries, labelling).Generated[0]).String())
	assert.Empty(t, generated(t, aService, entries, labelling, compile(t, "team", "r", `{type: Reject}`)).Generated)

	rehearsed := generated(t, aService, "action: Warn, "+entries, labelling)
	assert.Empty(t, rehearsed.Generated)
	assert.Equal(t, []string{"ModRule team/g would generate 1 object(s)"}, rehearsed.Warnings)
}
