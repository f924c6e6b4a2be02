package offline

import (
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/yamldoc"
)

func parse(t *testing.T, text string) *doc.Value {
	value, err := yamldoc.Parse(text)
	require.NoError(t, err)
	return value
}

func TestPatchedIsThePatchAppliedToTheObjectAsGiven(t *testing.T) {
	for _, operation := range []string{
		"{op: add, path: /metadata/labels/a, value: b}",
		"{op: add, path: /metadata, value: '{name: new, namespace: shop}'}",
		"{op: add, path: /metadata, value: '{name: new}'}",
		"{op: add, path: /metadata/namespace, value: other}, {op: add, path: /x, value: z}",
		"{op: remove, path: /metadata/namespace}, {op: add, path: /x, value: z}",
	} {
		rules := RuleSet{SystemNamespace: "system"}
		compiled, faults := rules.Compile(parse(t, "{metadata: {name: r}, spec: {type: Patch, targetNamespaceRegex: '.*', "+
			"match: [{select: $.kind}], patch: ["+operation+"]}}"), "system", false)
		require.Empty(t, faults)
		require.Empty(t, rules.Add(compiled, manifest.Place{}))

		for _, text := range []string{
			"kind: Pod",
			"kind: Pod\nmetadata:",
			"kind: Pod\nmetadata: {name: a}",
			"kind: Pod\nmetadata: {namespace: '', name: a}",
			"kind: Pod\nmetadata: {namespace: null, name: a}",
			"kind: Pod\nmetadata: {namespace: own, name: a}",
			"kind: Node\nmetadata: {namespace: stray, name: a}",
			"kind: Pod\nsyntheticRefs: {}\nmetadata: {managedFields: [{manager: m}], name: a}",
		} {
			object := parse(t, "apiVersion: v1\n"+text)
			result := Admit(t.Context(), rules.Snapshot(), NewCluster(nil, ""),
				engine.Request{Operation: v1beta1.Create, Namespace: "shop", Object: object})
			require.NotEmpty(t, result.Patch, "%s on %s", operation, text)
			patched, err := Patched(object, result)
			require.NoError(t, err)

			patch, err := jsonpatch.DecodePatch(result.Patch.JSON())
			require.NoError(t, err)
			want, err := patch.Apply(object.JSON())
			require.NoError(t, err)
			assert.JSONEq(t, string(want), string(patched.JSON()), "%s on %s", operation, text)
			assert.True(t, doc.Equal(object.Get(namespacePath...), patched.Get(namespacePath...)), "%s on %s", operation, text)
		}
	}
}
