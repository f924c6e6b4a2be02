package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/yamldoc"
)

func validator(t *testing.T) func(*doc.Value) error {
	compiled, err := jsonschema.NewCompiler().Compile("modrule.json")
	require.NoError(t, err)
	return func(v *doc.Value) error {
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(v.JSON()))
		require.NoError(t, err)
		return compiled.Validate(instance)
	}
}

func modRule(t *testing.T, metadata, spec string) *doc.Value {
	v, err := yamldoc.Parse(fmt.Sprintf("{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {%s}, spec: {%s}}", metadata, spec))
	require.NoError(t, err)
	return v
}

func TestTheFileIsCurrentAndDescribesEveryField(t *testing.T) {
	crd, err := os.ReadFile("../chart/crd/api.kubemod.io_modrules.yaml")
	require.NoError(t, err)
	want, err := derive(crd)
	require.NoError(t, err)
	got, err := os.ReadFile("modrule.json")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "run make generate")

	var root node
	require.NoError(t, json.Unmarshal(got, &root))
	var walk func(*node)
	walk = func(n *node) {
		if n.Items != nil {
			walk(n.Items)
		}
		for name, property := range n.Properties {
			assert.NotEmpty(t, property.Description, name)
			walk(property)
		}
	}
	walk(&root)
}

func TestTheCRDPrunesNothingOfTheSpec(t *testing.T) {
	text, err := os.ReadFile("../chart/crd/api.kubemod.io_modrules.yaml")
	require.NoError(t, err)
	crd, err := yamldoc.Parse(string(text))
	require.NoError(t, err)
	var freeForm []string
	var walk func(schema *doc.Value, name string)
	walk = func(schema *doc.Value, name string) {
		switch kind := schema.Get("type").Text(); {
		case kind == "array":
			walk(schema.Get("items"), name)
		case kind == "" || kind == "object" && schema.Get("additionalProperties") == nil:
			assert.True(t, schema.Get(preserveUnknownFields).IsTrue(), name)
			if kind == "" {
				freeForm = append(freeForm, name)
			}
		}
		for _, m := range schema.Get("properties").Members() {
			walk(m.Value, name+"."+m.Key)
		}
	}
	walk(crd.Get("spec", "versions").At(0).Get("schema", "openAPIV3Schema", "properties", "spec"), "spec")
	assert.Subset(t, freeForm, []string{"spec.params", "spec.patch.value", "spec.generate.object", "spec.refs.selector"})
}

func TestTheSamplesAreValid(t *testing.T) {
	validate, count := validator(t), 0
	files, err := manifest.ReadRules([]string{"../../samples"}, nil)
	require.NoError(t, err)
	for _, document := range manifest.Documents(files) {
		parsed, err := document.Parse()
		require.NoError(t, err)
		for _, object := range parsed.Objects {
			if manifest.IsModRule(object.Value) {
				assert.NoError(t, validate(object.Value), object.Place(""))
				count++
			}
		}
	}
	assert.Greater(t, count, 40)
}

func TestMistakesAreRefused(t *testing.T) {
	validate := validator(t)
	require.NoError(t, validate(modRule(t, "name: a", "type: Patch, patch: [{op: add, path: /a, value: {any: thing}}]")))
	assert.ErrorContains(t, validate(modRule(t, "name: a, namespce: b", "type: Reject")), "namespce")
	for spec, culprit := range map[string]string{
		"type: Reject, mach: []":                                          "mach",
		"type: Reject, match: [{selct: a}]":                               "selct",
		"type: Reject, exceptions: [{reason: r, match: [{negat: true}]}]": "negat",
		"type: Reject, match: [{select: a, matchValue: 5}]":               "matchValue",
		"type: reject":                            "/spec/type",
		"type: Patch, patch: [{op: add}]":         "path",
		"type: Patch, executionTier: 40000":       "executionTier",
		"type: Patch, admissionOperations: [GET]": "admissionOperations",
	} {
		assert.ErrorContains(t, validate(modRule(t, "name: a", spec)), culprit, spec)
	}
}

func TestTheEnumsAreTheCompilers(t *testing.T) {
	const spec = "type: x, action: x, failurePolicy: x, admissionOperations: [x], " +
		"match: [{select: $.a, matchFor: x}], patch: [{op: x, path: /a}]"
	_, errs := rule.Load(modRule(t, "name: a", spec).JSON(), "system", nil)
	require.Len(t, errs, 6)
	lastName := regexp.MustCompile(`(\w+)(\[0\])?$`)
	for _, err := range errs {
		allowed := enums[lastName.FindStringSubmatch(err.Field)[1]]
		assert.Equal(t, `supported values: "`+strings.Join(allowed, `", "`)+`"`, err.Detail, err.Field)
	}
}

func TestTheSchemaOfExceptions(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile("modruleexception.json")
	require.NoError(t, err)
	validate := func(spec string) error {
		object := modRule(t, "name: a", spec).With("kind", doc.NewString("ModRuleException"))
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(object.JSON()))
		require.NoError(t, err)
		return compiled.Validate(instance)
	}
	assert.NoError(t, validate("rules: [a], reason: r, action: Skip, match: [{select: $.kind}]"))
	assert.ErrorContains(t, validate("rules: [a], reason: r, action: Enforce"), "/spec/action")
	assert.ErrorContains(t, validate("rules: [a], reason: r, untl: x"), "untl")
	assert.ErrorContains(t, validate("rules: [a]"), "reason")
}
