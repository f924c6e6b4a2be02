package complete_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/webapp/complete"
	"dragnet/core/lang/selector"
	"dragnet/core/yamldoc"
)

const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {app.io/name: shop, "a'b": c}},
  spec: {template: {spec: {containers: [{name: app, image: nginx}]}}}}`

func at(t *testing.T, before string) (typed string, inserts []string) {
	object, err := yamldoc.Parse(deployment)
	require.NoError(t, err)
	found := complete.At(before, object)
	for _, option := range found.Options {
		inserts = append(inserts, option.Insert)
	}
	assert.True(t, strings.HasSuffix(before, found.Typed), before)
	return found.Typed, inserts
}

func TestWhatMayComeNext(t *testing.T) {
	const match, patch = "spec:\n  match:\n    - ", "spec:\n  patch:\n    - "
	for before, want := range map[string]string{
		"":                                   "apiVersion: ",
		"a: [\n---\nkind: Mod":               "ModRule",
		"spec:\n  ty":                        "type: ",
		"spec:\r\n  type: Patch\r\n  ma":     "match: ",
		"spec:\n  type: ":                    "Generate",
		"spec:\n  match:\n    ":              "- select: ",
		"spec: {admissionOperations: [UP":    "UPDATE",
		"kind: ModRuleException\nspec:\n  r": "rules: ",

		match + "{select: $.kind, ne":                                      "negate: ",
		match + "{select: $.kind, negate: ":                                "true",
		match + "{select: $.kind, matchValues: [Pod, D":                    "Deployment",
		match + "select: imageT":                                           "imageTag(",
		match + "select: $.":                                               "syntheticRefs",
		match + "select: $.spec.rep":                                       "replicas",
		match + "select: '$.metadata.labels.":                              `["app.io/name"]`,
		match + `select: "$.metadata.labels.`:                              `['app.io/name']`,
		match + "{select: 'length($.spec.template.spec.con":                "containers",
		match + "select: $.syntheticRefs.containers[*].live":               "livenessProbe",
		match + "select: $.syntheticRefs.request.userInfo.":                "groups",
		match + `select: $.syntheticRefs.containers[? @["a"] > @.`:         "image",
		match + "select: $..x[? @.a][0] && spec.":                          "paused",
		match + "cel: old":                                                 "oldObject",
		match + "cel: matchesG":                                            "matchesGlob(",
		match + "cel: object.metadata.name.":                               "startsWith(",
		match + "cel: refs.containers.":                                    "exists(",
		match + "cel: |\n        refs.containers.all(c, c.ports.all(p, p.": "hostPort",

		"spec:\n  forEach: $.syntheticRefs.containers\n  match: [{select: '@.":                        "image",
		"spec:\n  params: {limit: 1}\n  rejectMessage: '{{ .Target.syntheticRefs.params.":             "limit",
		"spec:\n  refs: [{as: c, apiVersion: v1, kind: ConfigMap}]\n  forEach: $.syntheticRefs.c[*].": "data",
		"spec:\n  variables: [{name: v, cel: '1'}]\n  messageExpression: variables.":                  "v",

		patch + "op: ":                                                                "merge",
		patch + "path: /metadata/labels/app":                                          "app.io~1name",
		patch + "path: /spec/template/spec/containers/":                               "-",
		patch + "path: /spec/template/spec/containers/0/":                             "env",
		patch + "{select: '$.syntheticRefs.containers[*]', path: ./":                  "resources",
		patch + "{select: '$.syntheticRefs.containers[*]', value: '{{ .SelectedItem.": "image",
		patch + "value: {a: '{{ .Ta":                                                  "Target",
		patch + "value: |\n        a: {{ $.Target.kind | up":                          "upper ",
	} {
		_, got := at(t, before)
		assert.Contains(t, got, want, before)
	}
}

func TestNothingIsOfferedWhereItCannotStand(t *testing.T) {
	for _, before := range []string{
		"# sp", "spec:\n  type: Patch # P", "metadata:\n  name: ", "spec: ", "spec:\n  params:\n    ty", "a: ]\nsp",
		`spec: {forEach: '$.kind == "Po`, "spec:\n  rejectMessage: '{{ .Namespace }} is.", "spec:\n  forEach: $.syntheticRefs.containers.",
		strings.Repeat("# long\n", 10_000) + "sp", "a: " + strings.Repeat("[", 100),
		"spec:\n  match:\n  - select: $.kind\n    matchValues: ",
	} {
		_, got := at(t, before)
		assert.Empty(t, got, "%.80s", before)
	}
	typed, got := at(t, "spec:\n  type: Patch\n  ta")
	assert.Equal(t, "ta", typed)
	assert.NotContains(t, got, "type: ", "the rule has one")
	_, got = at(t, "spec:\n  forEach: '$.metadata.labels.")
	assert.Len(t, got, 1, "a key with a quote would end the scalar")
}

func TestEveryFunctionOfSelectsHasAnExample(t *testing.T) {
	options := complete.At("spec:\n  forEach: ", nil).Options[1:]
	require.Len(t, options, len(selector.Functions()))
	for _, option := range options {
		assert.Contains(t, option.Info, option.Label, "docs/selects.md")
	}
}

func FuzzAt(f *testing.F) {
	f.Add("spec: {refs: [1], match: [{cel: 'a.all(c, c[0].")
	f.Add("spec:\n  patch:\n  - {select: '@[?@]]', value: '{{ $.")
	f.Fuzz(func(t *testing.T, before string) { assert.NotNil(t, complete.At(before, nil).Options) })
}
