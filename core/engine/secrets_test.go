package engine_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/redact"
)

const (
	secret   = `{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {pw: hunter2}}`
	onePod   = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}]}}`
	lookup   = `refs: [{as: s, apiVersion: v1, kind: Secret, name: s}], `
	password = `{{ .Target.syntheticRefs.s.data.pw }}`
	copying  = `{` + lookup + `patch: [{op: add, path: /metadata/annotations/pw, value: '` + password + `'}]}`
)

// shown returns all of a result that a tool may print.
func shown(t *testing.T, result *engine.Result) string {
	all := []any{result.Rejections, result.Warnings, result.Outcomes, result.Shown}
	for _, o := range result.Outcomes {
		all = append(all, o.Before, o.After)
	}
	text, err := json.Marshal(all)
	require.NoError(t, err)
	return string(text)
}

func TestSecretValuesAreNotShown(t *testing.T) {
	const later, copied = `{executionTier: 1, `, `{{ .Target.metadata.annotations.pw }}`
	for name, c := range map[string]struct {
		object string
		specs  []string
	}{
		"an error": {onePod, []string{`{` + lookup + `patch: [{op: replace, path: '/` + password + `', value: x}]}`}},
		"a key":    {onePod, []string{`{` + lookup + `patch: [{op: add, path: '/metadata/labels/` + password + `', value: x}]}`}},
		"a key in a value": {onePod, []string{`{` + lookup + `patch: [{op: merge, path: /, value: {metadata: {labels: {'` + password +
			`': x}}}}]}`}},
		"a copy as a key": {onePod, []string{copying,
			later + `action: Warn, patch: [{op: add, path: '/metadata/labels/` + copied + `', value: x}]}`}},
		"a copy in CEL": {onePod, []string{copying, `{type: Reject, match: [{cel: 'object.spec[object.metadata.annotations.pw]'}]}`}},
		"a copy of a copy": {onePod, []string{
			copying, later + `patch: [{op: add, select: '$.syntheticRefs.containers[*]', path: ./image, value: '` + copied + `'}]}`,
			`{type: Reject, forEach: '$.spec.containers[*]', match: [{select: '@.image'}], rejectMessage: '{{ .SelectedItem }}'}`,
		}},
		"a Secret in CEL":     {secret, []string{`{type: Reject, match: [{cel: 'object.data[object.data.pw] == ""'}]}`}},
		"a Secret in a trace": {secret, []string{`{type: Reject, match: [{select: '$..pw'}, {select: '$.data.pw + "x"'}]}`}},
		"a generated name": {onePod, []string{`{type: Generate, ` + lookup + `match: [{select: $.kind, matchValue: Pod}],
			generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: '` + password + `'}, data: {'` + password +
			`': x}}}]}`}},
	} {
		t.Run(name, func(t *testing.T) {
			req := create(t, c.object)
			req.Cluster = &cluster{objects: map[string]*doc.Value{"Secret/s": parse(t, secret)}}
			req.Trace, req.Generate, req.Secrets = true, true, engine.ShowSecrets
			open, want := admit(t, rulesOf(t, c.specs...), req)
			require.Contains(t, shown(t, open), "hunter2")

			req.Secrets = engine.HideSecrets
			hidden, got := admit(t, rulesOf(t, c.specs...), req)
			assert.NotContains(t, shown(t, hidden), "hunter2")
			requireSame(t, want, got)
			assert.Equal(t, open.Generated, hidden.Generated)
			assert.Len(t, hidden.Rejections, len(open.Rejections))
		})
	}
}

func TestWhatIsNotSecretIsShown(t *testing.T) {
	req := create(t, onePod)
	req.Cluster = &cluster{objects: map[string]*doc.Value{"Secret/s": parse(t, secret)}}
	req.Secrets = engine.HideSecrets
	result, _ := admit(t, rulesOf(t, copying, `{type: Reject, match: [{cel: 'object.spec.nope'}]}`,
		`{type: Reject, `+lookup+`rejectMessage: '{{ .Target.metadata.name }} {{ .Target.syntheticRefs.s.metadata.name }}'}`), req)
	assert.Equal(t, []string{`team/r1: "could not be evaluated: the CEL expression failed: no such key: nope"`, `team/r2: "p s"`},
		result.Rejections)
}

func TestWhoeverDeletesASecretSeesOnlyTheAuthorsMessage(t *testing.T) {
	req := &engine.Request{Operation: v1beta1.Delete, Namespace: "team", OldObject: parse(t, secret)}
	result := engine.Evaluate(t.Context(), rulesOf(t,
		`{type: Reject, admissionOperations: [DELETE], match: [{cel: 'oldObject.data[oldObject.data.pw] == ""'}]}`,
		`{type: Reject, admissionOperations: [DELETE], rejectMessage: '{{ len .Target.data }} key'}`,
	), req)
	assert.Equal(t, []string{`team/r0: "could not be evaluated: ` + redact.Withheld + `"`, `team/r1: "1 key"`}, result.Rejections)
}
