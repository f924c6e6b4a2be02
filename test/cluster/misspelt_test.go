package cluster

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"

	"dragnet/api/v1beta1"
)

// misspell returns a value that has the key "typo" in every struct of a schema, and the paths of those keys.
func misspell(schema *v1.JSONSchemaProps, path string) (value any, paths []string) {
	if schema.Items != nil {
		item, paths := misspell(schema.Items.Schema, path+"[0]")
		return []any{item}, paths
	}
	if schema.Properties == nil {
		return nil, nil
	}
	fields := map[string]any{"typo": "x"}
	paths = []string{path + ".typo"}
	for name, property := range schema.Properties {
		if below, more := misspell(&property, path+"."+name); more != nil {
			fields[name], paths = below, append(paths, more...)
		}
	}
	return fields, paths
}

func TestNoMisspeltFieldIsPruned(t *testing.T) {
	t.Parallel()
	var crd v1.CustomResourceDefinition
	require.NoError(t, json.Unmarshal([]byte(kubectl(t, "get crd modrules.api.kubemod.io -o json")), &crd))
	schema := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	delete(schema.Properties, "status") // it is Dragnet's to write
	value, paths := misspell(schema, "")
	require.Subset(t, paths, []string{".typo", ".spec.exceptions[0].typo", ".spec.namespaceSelector.matchExpressions[0].typo"})
	object := map[string]any{"apiVersion": v1beta1.GroupVersion.String(), "kind": v1beta1.Kind, "metadata": map[string]any{"name": "typo"}}
	maps.Copy(object, value.(map[string]any))
	text, err := json.Marshal(object)
	require.NoError(t, err)

	for _, command := range []string{"apply", "apply --validate=false", "apply --server-side", "apply --server-side --validate=false"} {
		_, err := try(string(text), command+" -n default -f -")
		for _, path := range paths {
			assert.ErrorContains(t, err, "* "+path[1:]+": Forbidden: unknown field", command)
		}
	}
}

func TestAFieldBesideTheSpecIsRefusedOnUpdate(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("probe", "x"))
	_, err := try("", "patch modrule label -n "+ns+" --type merge -p", `{"exceptions": []}`)
	assert.ErrorContains(t, err, "exceptions: Forbidden: unknown field")
}

// It stops Dragnet, and so runs alone.
func TestASelectThatNeverHoldsIsRefusedButStillLoads(t *testing.T) {
	ns := newNamespace(t)
	spec := func(value string) string {
		return strings.Replace(labelling("probe", value), "match: [", `match: [{select: '$.data.* == "x"', negate: true}, `, 1)
	}
	const refusal = "spec.match[0].select: Invalid value: a list never equals a string"
	_, err := try(modRule(ns, "never", spec("stored")), "apply -f -")
	require.ErrorContains(t, err, refusal)

	whileDown(t, func() {
		kubectl(t, "delete mutatingwebhookconfiguration/dragnet validatingwebhookconfiguration/dragnet")
		eventually(t, func(c *assert.CollectT) { pipe(c, modRule(ns, "never", spec("stored")), "apply -f -") })
	})
	awaitReason(t, ns, "never", v1beta1.ReasonActive)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "stored", seen(c, ns, "probe")) })
	kubectl(t, "label modrule never a=b -n "+ns)
	_, err = try(modRule(ns, "never", spec("edited")), "apply -f -")
	assert.ErrorContains(t, err, refusal)
}
