package webapp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/engine"
	"dragnet/core/lint"
)

func ruleText(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: %s}, spec: {%s}}\n", name, spec)
}

func TestEveryObjectGetsAVerdict(t *testing.T) {
	request := texts{
		"modRules": labelText + ruleText("no-db", "type: Reject, match: [{select: $.metadata.name, matchValue: db}]"),
		"resourceManifest": podText + "---\n# Source: chart/empty.yaml\n---\napiVersion: v1\nkind: List\nitems:\n" +
			"- {apiVersion: v1, kind: Service, metadata: {name: web}}\n- {apiVersion: v1, kind: Service, metadata: {name: db}}\n",
	}
	want := []verdict{
		{Object: "Pod web", Line: 1, Changes: 1}, {Object: "Service web", Line: 11}, {Object: "Service db", Line: 12, Rejections: 1},
	}
	for selected, shown := range map[any]int{nil: 2, 0: 0, 1: 1, 3: 2, -1: 2, 0.5: 2} {
		request["selected"] = selected
		got := askText(t, 200, request)
		assert.Equal(t, want, got.Verdicts)
		assert.Equal(t, shown, got.Selected)
		assert.Len(t, got.Rejections, want[shown].Rejections)
		assert.Equal(t, shown == 0, got.Diff != "")
	}
}

func TestObjectsSeeTheNamespacesAmongThem(t *testing.T) {
	request := texts{"modRules": ruleText("r", "type: Reject, match: [{select: $.syntheticRefs.namespace.metadata.labels.closed}]")}
	assert.Contains(t, askText(t, 400, request).Error, "add it to the other objects")
	request["resourceManifest"] = podText + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {closed: x}}}"
	assert.Equal(t, []string{"shop/r"}, askText(t, 200, request).Rejections)

	request["resourceManifest"] = strings.Repeat("---\n{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n", 100)
	request["modRules"] = ruleText("r, namespace: system", "type: Patch, match: [{select: $.kind, matchValue: Namespace}], "+
		`patch: [{op: add, path: /metadata/annotations/a, value: '{{ repeat 200000 "x" }}'}]`)
	assert.Contains(t, askText(t, 400, request).Error, "larger than the limit of 16 MiB")
}

func TestGeneratedObjectsAreComparedWithTheOthers(t *testing.T) {
	generating := func(text string) string {
		return ruleText("r", "type: Generate, match: [{select: $.kind, matchValue: Pod}], "+
			"generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: '"+text+"'}}}]")
	}
	request := texts{
		"modRules": generating("b"), "resourceManifest": podText + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}",
	}
	assert.Contains(t, askText(t, 200, request).Problems[0].Message, "is not generated, as it is among the manifests")

	request = texts{"modRules": generating(`{{ repeat 200000 "x" }}`), "resourceManifest": strings.Repeat("---\n"+podText, 100)}
	assert.Contains(t, askText(t, 400, request).Error, "the generated objects are larger than the limit of 16 MiB")
}

func TestAnUpdatePairsObjectsByName(t *testing.T) {
	named := func(name, hostname string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {hostname: %s}}\n", name, hostname)
	}
	request := texts{
		"modRules":  ruleText("r", "type: Reject, match: [{select: $.syntheticRefs.oldObject.spec.hostname, matchValue: old}]"),
		"operation": "UPDATE", "resourceManifest": named("a", "h") + named("b", "h"),
	}
	asking := problem{lint.Warning, "oldResourceManifest", 0, 0, "an UPDATE needs the stored object that it replaces", copyObject}
	assert.Contains(t, askText(t, 200, request).Problems, asking)

	request["oldResourceManifest"] = named("b", "old")
	assert.Contains(t, askText(t, 400, request).Error, "resourceManifest:2: Pod a: none of the old objects")

	request["oldResourceManifest"] = named("b", "old") + named("a", "h")
	got := askText(t, 200, request)
	assert.NotContains(t, got.Problems, asking)
	assert.Equal(t, []int{0, 1}, []int{got.Verdicts[0].Rejections, got.Verdicts[1].Rejections})
}

func TestTheTraceShowsWhatGuardsDid(t *testing.T) {
	rules := ruleText("r", "type: Patch, match: [{select: $.kind, matchValue: Pod}], patch: [{op: add, path: /spec/hostname, value: h}]")
	request := texts{
		"modRules": rules, "operation": "UPDATE", "resourceManifest": podText + "spec: {}", "oldResourceManifest": podText + "spec: {}",
	}
	var got struct {
		Rules []struct {
			Status   engine.Status
			HeldBack []map[string]any
		}
		Restored map[string]any
	}
	hostname := []any{map[string]any{"op": "add", "path": "/spec/hostname", "value": "h"}}
	post(t, textPath, 200, request, &got)
	assert.Equal(t, engine.Exempt, got.Rules[0].Status)
	require.Len(t, got.Rules[0].HeldBack, 1)
	assert.Equal(t, hostname, got.Rules[0].HeldBack[0]["patch"])

	request["modRules"] = strings.Replace(rules, "type: Patch", "type: Patch, admissionOperations: [CREATE]", 1)
	request["oldResourceManifest"] = podText + "spec: {hostname: h}"
	post(t, textPath, 200, request, &got)
	assert.Equal(t, hostname, got.Restored["patch"])
}
