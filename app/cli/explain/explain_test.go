package explain

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// explain runs rules named r0, r1 and so on, on one object.
func explain(t *testing.T, object string, specs ...string) (e Explanation) {
	documents := func(name, text string) []*manifest.Document {
		file, err := manifest.Split(name, []byte(text))
		require.NoError(t, err)
		return file.Documents
	}
	var text strings.Builder
	for i, spec := range specs {
		fmt.Fprintf(&text, "---\n{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: r%d}, spec: {%s}}\n", i, spec)
	}
	rules := &offline.RuleSet{SystemNamespace: "system"}
	_, err := rules.Load(t.Context(), documents("rules.yaml", text.String()), "shop")
	require.NoError(t, err)
	batch := offline.Batch{Rules: rules.Snapshot(), Namespace: "shop", Now: now, Trace: true, Secrets: engine.HideSecrets}
	require.NoError(t, batch.Run(t.Context(), documents("object.yaml", object), func(_ int, _ *manifest.Parsed, v []offline.Verdict) error {
		e = Explain(v[0], rules, now)
		return nil
	}))
	return e
}

const pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: x}, {name: b, stdin: true}]}}"

func TestAPatchIsShownWithItsPlaceAndScope(t *testing.T) {
	r := explain(t, pod, "type: Patch, match: [{select: $.kind, matchValue: Pod}], patch: [{op: add, path: /spec/hostname, value: "+
		"h}]").Rules[0]
	assert.Equal(t, "rules.yaml:2", fmt.Sprint(r.File, ":", r.Line))
	assert.Equal(t, "same namespace; runs on CREATE", r.Scope)
	assert.Equal(t, "  spec:\n+   hostname: h\n", r.Diff)
}

func TestNotesNameTheLikelyCause(t *testing.T) {
	for spec, want := range map[string][]string{
		"match: [{select: $.spec.hostNetwrk}]":              {`$.spec.hostNetwrk: no Pod has this field; did you mean "hostNetwork"?`},
		"match: [{select: $.syntheticRefs.oldObject.spec}]": {"there is no stored object: give one with --old-object"},
		"refs: [{as: c, apiVersion: v1, kind: ConfigMap, name: c}], match: [{select: $.syntheticRefs.c.data}]": {
			"the lookup c finds no ConfigMap among --objects",
		},
		"forEach: '$.spec.containers[*]', match: [{select: '@.image'}, {select: '@.stdin'}]": {"no one item meets all the criteria"},
		"match: [{select: $.spec}], exceptions: [{match: [{select: $.spec}], reason: old, until: '2029-12-31'}]": {
			`the exception "old" ended at 2029-12-31T00:00:00Z`,
		},
		"match: [{select: $.spec}], exceptions: [{match: [{select: $.spec}], reason: old, until: '2030-01-02'}]": nil,
		"match: [{select: $.kind, matchValue: Service}, {select: $.spec.clusterIP}]":                             nil,
	} {
		assert.Equal(t, want, explain(t, pod, "type: Reject, "+spec).Rules[0].Notes, spec)
	}
}

func TestNoPartOfAnExplanationQuotesASecret(t *testing.T) {
	e := explain(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: hunter2}}",
		"type: Patch, match: [{select: $.stringData.password}], patch: [{op: add, path: '/metadata/labels/{{ "+
			".Target.stringData.password }}', value: x}]",
		"type: Reject, match: [{select: $.metadata.labels}], rejectMessage: '{{ .Target.metadata.labels }}'")
	text, err := json.Marshal(e)
	require.NoError(t, err)
	assert.Len(t, e.Rejections, 1)
	assert.NotContains(t, string(text), "hunter2")
}

func TestCriteriaInWords(t *testing.T) {
	for want, c := range map[string]engine.CriterionTrace{
		`$.kind is "Pod"`:              {Select: "$.kind", MatchValues: []string{"Pod"}},
		`not ($.a is one of "x", "y")`: {Select: "$.a", MatchValues: []string{"x", "y"}, Negate: true},
		`every $.a[*] matches /^x/`:    {Select: "$.a[*]", MatchRegex: new("^x"), MatchFor: v1beta1.MatchAll},
		`cel: a && "b  c"`:             {CEL: "a &&\n  \"b  c\"\n"},
	} {
		assert.Equal(t, want, Test(c))
	}
	assert.Equal(t, []string{`got "a" and 2 more`}, Found(engine.CriterionTrace{Values: []*doc.Value{doc.NewString("a")}, Count: 3}))
	assert.Equal(t, []string{"got nothing", "$.a is missing"}, Found(engine.CriterionTrace{Reads: []engine.Read{{Path: "$.a"}}}))
}

func TestWhatAGuardHoldsBackIsShownApartFromThePatch(t *testing.T) {
	const replicaSet = "{apiVersion: apps/v1, kind: ReplicaSet, spec: {template: {spec: {}}}, metadata: {name: web, " +
		"ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]}}"
	const label = "{op: add, path: /metadata/labels/a, value: b}, "
	for _, c := range []struct {
		object, patch  string
		status         engine.Status
		reason, change string
	}{
		{replicaSet, "{op: add, path: /spec/template/spec/hostname, value: h}", engine.Exempt, "ReplicaSet are never patched", "hostname: h"},
		{replicaSet, label + "{op: add, path: /spec/template/spec/hostname, value: h}", engine.Patched, "never patched", "hostname: h"},
		{pod, "{op: add, path: /metadata/namespace, value: lab}", engine.Exempt, "cannot change metadata.namespace", "namespace: lab"},
		{pod, label + "{op: add, path: /metadata/namespace, value: lab}", engine.Patched, "metadata.namespace", "namespace: lab"},
	} {
		e := explain(t, c.object, "type: Patch, match: [{select: $.spec}], patch: ["+c.patch+"]")
		r := e.Rules[0]
		assert.Equal(t, c.status, r.Status, c.patch)
		require.Len(t, r.HeldBack, 1, c.patch)
		assert.Contains(t, r.HeldBack[0].Reason, c.reason)
		assert.Contains(t, r.HeldBackDiffs[0], c.change)
		assert.NotContains(t, r.Diff, c.change)
		assert.Empty(t, e.Undone)
	}
}

func TestARuleThatUndoesItsOwnChangeHasNotPatched(t *testing.T) {
	r := explain(t, pod, "type: Patch, match: [{select: $.spec}], patch: [{op: add, path: /spec/hostname, value: h}, "+
		"{op: remove, path: /spec/hostname}]").Rules[0]
	assert.Equal(t, engine.Unchanged, r.Status)
	assert.Equal(t, "its operations cancel each other out", r.Reason)
}
