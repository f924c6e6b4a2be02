package simulate

import (
	"fmt"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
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
		p := pipeline(t, nil, "{type: Patch, targetNamespaceRegex: '.*', match: [{select: $.kind}], patch: ["+operation+"]}")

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
			result, err := p.Admit(t.Context(), Request{Operation: v1beta1.Create, Object: object})
			require.NoError(t, err)
			require.NotEmpty(t, result.Patch, "%s on %s", operation, text)
			patched := result.Patched

			patch, err := jsonpatch.DecodePatch(result.Patch.JSON())
			require.NoError(t, err)
			want, err := patch.Apply(object.JSON())
			require.NoError(t, err)
			assert.JSONEq(t, string(want), string(patched.JSON()), "%s on %s", operation, text)
			assert.True(t, doc.Equal(object.Get(namespacePath...), patched.Get(namespacePath...)), "%s on %s", operation, text)
		}
	}
}

// pipeline has system rules named r0, r1 and so on, and puts objects into the namespace shop.
func pipeline(t *testing.T, objects []string, specs ...string) Pipeline {
	rules := store.New("system")
	for i, spec := range specs {
		modRule := parse(t, fmt.Sprintf("{metadata: {namespace: system, name: r%d}, spec: %s}", i, spec))
		compiled, errs := rule.Load(modRule.JSON(), "system", nil)
		require.Empty(t, errs)
		rules.Put(compiled)
	}
	var given []*doc.Value
	for _, text := range objects {
		given = append(given, parse(t, text))
	}
	return Pipeline{Settings: engine.DefaultSettings("system"), Rules: rules.Snapshot(), Cluster: NewCluster(given, "shop"),
		Namespace: "shop"}
}

func create(t *testing.T, p Pipeline, object string) (*Verdict, error) {
	return p.Admit(t.Context(), Request{Operation: v1beta1.Create, Object: parse(t, object)})
}

func TestWhatAClusterWouldNotSendIsLeftOutWithTheReason(t *testing.T) {
	p := pipeline(t, nil, "{type: Reject, targetNamespaceRegex: '.*', match: [{select: $.metadata.labels.frozen}]}")
	for object, want := range map[string][]string{
		"{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, labels: {frozen: x}}}": {
			"the namespace is one of --ignored-namespaces: take it off that list to cover it",
		},
		"{apiVersion: v1, kind: LimitRange, metadata: {labels: {frozen: x}}}": {
			"ModRule system/r0: the rule names no kind, and LimitRange is not among the defaults: " +
				"name it in a criterion, or add limitranges to spec.resources",
		},
		"{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system}}": nil,
		"{apiVersion: v1, kind: LimitRange, metadata: {}}":                      nil,
	} {
		v, err := create(t, p, object)
		require.NoError(t, err)
		assert.Empty(t, v.Rejections, object)
		assert.Equal(t, want, v.LeftOut, object)
	}
}

func TestAMissingNamespaceGivesNoVerdict(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}}"
	for _, spec := range []string{
		"{type: Reject, namespaceSelector: {matchLabels: {tier: prod}}, match: [{select: $.kind, matchValue: Pod}]}",
		"{type: Reject, targetNamespaceRegex: ., resources: [pods], match: [{select: $.syntheticRefs.namespace.metadata.labels.tier}]}",
		"{type: Reject, targetNamespaceRegex: ., resources: [pods], match: [{cel: 'has(namespaceObject.metadata.labels.tier)'}]}",
	} {
		_, err := create(t, pipeline(t, nil, spec), pod)
		assert.EqualError(t, err, "ModRule system/r0: the Namespace shop is needed, and was not given", spec)

		_, err = create(t, pipeline(t, nil, spec), "{apiVersion: v1, kind: Service, metadata: {name: a}}")
		assert.NoError(t, err, "the rule is not for Services")

		v, err := create(t, pipeline(t, []string{"{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: prod}}}"},
			spec), pod)
		require.NoError(t, err)
		assert.Equal(t, []string{"system/r0"}, v.Rejections, spec)
	}
}

func TestGeneratedObjectsAreAdmittedInTheirNewNamespace(t *testing.T) {
	p := pipeline(t, nil,
		`{type: Generate, match: [{select: $.kind, matchValue: Namespace}], generate: [
{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: good}}}, {object: {apiVersion: v1, kind: ConfigMap, metadata: {name: bad}}}]}`,
		`{type: Reject, namespaceSelector: {matchLabels: {tier: prod}}, match: [{select: $.metadata.name, matchValue: bad}]}`,
		`{type: Patch, targetNamespaceRegex: ., match: [{select: $.kind, matchValue: ConfigMap}],
patch: [{op: add, path: /data/by, value: '{{ .Target.syntheticRefs.request.userInfo.username }}'}]}`)
	v, err := create(t, p, "{apiVersion: v1, kind: Namespace, metadata: {name: new, labels: {tier: prod}}}")
	require.NoError(t, err)
	assert.Equal(t, []string{"ConfigMap new/bad is not generated, as it is rejected: system/r1"}, v.Warnings)
	assert.JSONEq(t, `[{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "good", "namespace": "new"},
"data": {"by": "system:serviceaccount:system:dragnet"}}]`, string(doc.NewList(v.Generated...).JSON()))
}

func TestLookupsFindObjectsAsACacheHoldsThem(t *testing.T) {
	p := pipeline(t, []string{
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {replaced: x}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: other}}`,
		`{apiVersion: v1, kind: ConfigMap, data: {z: x, a: x},
metadata: {name: b, managedFields: [], annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}`,
	})
	api, _ := kube.BuiltIn().Of(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"})
	find := func(namespace, name string) string {
		found, err := p.Cluster.Find(t.Context(), engine.Query{API: api, Namespace: namespace, Name: name})
		require.NoError(t, err)
		return string(doc.NewList(found...).JSON())
	}
	const b = `{"apiVersion":"v1","data":{"a":"x","z":"x"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"b","namespace":"shop"}}`
	assert.Equal(t, "["+b+"]", find("shop", "b"))
	assert.Equal(t, "["+b+"]", find("shop", ""))
	assert.Equal(t, "[]", find("shop", "a"))
	assert.Equal(t, `[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","namespace":"other"}},`+b+"]", find("", ""))
}
