package patch_test

import (
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/patch"
	"dragnet/core/lang/selector"
)

// FuzzPointer shows that any path is refused, fails, or gives a patch that leads to the result.
func FuzzPointer(f *testing.F) {
	for _, path := range []string{
		"/spec/containers/#0/args/-2", "/a~1b/~0/-1/0", ".", "./env/-", "/", "//", "/metadata/labels/{{ .#0 " +
			"}}-x", "/spec/containers/99999999999999999999",
		"/syntheticRefs/containers/#0/x", "/syntheticRefs/podMetadata", "/spec/none/0/+1",
	} {
		for op := range uint8(5) {
			f.Add(path, op, `{"name":"b"}`)
		}
	}
	const pod = `{"apiVersion":"v1","kind":"Pod","spec":{"none":null,"containers":[{"name":"a","args":["x"]},{"name":"b"}]}}`
	f.Fuzz(func(t *testing.T, path string, op uint8, value string) {
		var unit selector.Unit
		compiled := patch.Compile([]v1beta1.PatchOperation{{
			Op:     []v1beta1.PatchOp{v1beta1.OpAdd, v1beta1.OpReplace, v1beta1.OpRemove, v1beta1.OpMerge, v1beta1.OpDefault}[op%5],
			Select: "$.spec.containers[*]", Path: path, Value: &v1.JSON{Raw: []byte(value)},
		}}, false, field.NewPath("patch"), &unit, nil)
		if _, err := doc.Parse(doc.NewString(path).JSON()); err != nil || len(unit.Errors) > 0 {
			return
		}
		object, err := doc.Parse([]byte(pod))
		require.NoError(t, err)
		env := &selector.Env{}
		env.Context.Object = object
		result, err := compiled.Apply(env, schema.Of("v1", "Pod"))
		require.Equal(t, pod, string(object.JSON()))
		if err != nil {
			return
		}
		operations, err := jsonpatch.DecodePatch(doc.Diff(object, result).JSON())
		require.NoError(t, err)
		data, err := operations.Apply([]byte(pod))
		require.NoError(t, err)
		patched, err := doc.Parse(data)
		require.NoError(t, err)
		require.True(t, doc.Equal(result, patched), "%s is not %s", data, result.JSON())
	})
}
