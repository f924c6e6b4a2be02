package engine_test

import (
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/engine"
)

// replay applies the patches of a trace, one after another.
func replay(t require.TestingT, result *engine.Result) *doc.Value {
	object := result.Input
	for _, outcome := range result.Outcomes {
		if outcome.Status == engine.Patched {
			patch, err := jsonpatch.DecodePatch(outcome.Patch.JSON())
			require.NoError(t, err)
			patched, err := patch.Apply(object.JSON())
			require.NoError(t, err)
			object, err = doc.Parse(patched)
			require.NoError(t, err)
		}
	}
	return object
}

func TestOverwrites(t *testing.T) {
	const (
		pod = `{apiVersion: v1, kind: Pod, metadata: {annotations: {old: x}},
			spec: {containers: [{name: a, image: a}, {name: b, image: b}], tolerations: [{key: k}]}}`
		label    = `{op: add, path: /metadata/labels/team, value: red}`
		image    = `{op: replace, path: /spec/containers/1/image, value: one}`
		prepend  = `{op: add, path: /spec/containers/0, value: {name: first}}`
		tolerate = `{op: add, path: /spec/tolerations/-, value: {key: new}}`
		remove   = `{op: remove, path: /metadata/annotations/old}`
	)
	for name, c := range map[string]struct {
		patches []string
		want    []string // of the last rule
	}{
		"another value": {[]string{label, `{op: add, path: /metadata/labels/team, value: blue}`},
			[]string{"team/r0 /metadata/labels/team"}},
		"the same value":           {[]string{label, label + `,` + image}, nil},
		"a key in the map it made": {[]string{label, `{op: add, path: /metadata/labels/tier, value: web}`}, nil},
		"the request's own value":  {[]string{label, image}, nil},
		"only the last author": {[]string{label, `{op: add, path: /metadata/labels/team, value: blue}`, label},
			[]string{"team/r1 /metadata/labels/team"}},
		"a parent removed": {[]string{label, `{op: add, path: /metadata/labels/b, value: b}`,
			`{op: remove, path: /metadata/labels}`}, []string{"team/r0 /metadata/labels", "team/r1 /metadata/labels/b"}},
		"a removal undone": {[]string{remove, `{op: add, path: /metadata/annotations/old, value: x}`},
			[]string{"team/r0 /metadata/annotations/old"}},
		"a removal kept": {[]string{remove, `{op: remove, path: /metadata/annotations}`}, nil},
		"an item that moved": {[]string{image, prepend, `{op: replace, path: /spec/containers/2/image, value: two}`},
			[]string{"team/r0 /spec/containers/2/image"}},
		"another item in its place": {[]string{image, prepend, `{op: replace, path: /spec/containers/1/image, value: two}`}, nil},
		"its item removed": {[]string{image, `{op: remove, path: /spec/containers/1}`},
			[]string{"team/r0 /spec/containers/1/image"}},
		"its item renamed":         {[]string{image, prepend + `, {op: replace, path: /spec/containers/2/name, value: c}`}, nil},
		"two appends":              {[]string{tolerate, tolerate}, nil},
		"a new list with its item": {[]string{tolerate, `{op: replace, path: /spec/tolerations, value: [{key: new}]}`}, nil},
		"a new list without it": {[]string{tolerate, `{op: replace, path: /spec/tolerations, value: [{key: k}]}`},
			[]string{"team/r0 /spec/tolerations/1"}},
		"a field more in its item": {[]string{tolerate, `{op: add, path: /spec/tolerations/1/effect, value: NoSchedule}`}, nil},
		"a field changed in an item": {[]string{tolerate, `{op: add, path: /spec/tolerations/1/key, value: other}`},
			[]string{"team/r0 /spec/tolerations/1/key"}},
	} {
		t.Run(name, func(t *testing.T) {
			var specs, got []string
			for _, patch := range c.patches {
				specs = append(specs, `{patch: [`+patch+`]}`)
			}
			req := create(t, pod)
			req.Trace = true
			result, patched := admit(t, rulesOf(t, specs...), req)
			for _, outcome := range result.Outcomes {
				require.Equal(t, engine.Patched, outcome.Status, outcome.Reason)
			}
			requireSame(t, patched, replay(t, result))
			for _, lost := range result.Outcomes[len(specs)-1].Overwrites {
				got = append(got, lost.Rule+" "+lost.Path)
			}
			assert.Equal(t, c.want, got)
		})
	}
}
