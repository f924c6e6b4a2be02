// Package conformance runs the cases that settle the details of the ModRule language.
package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

type object = map[string]json.RawMessage

// testCase is an entry of a file testdata/*-cases.yaml. It gives one of Criterion, Patch and Rules,
// and expects Invalid, or else Matches for a criterion and Changes and Rejections for the others.
type testCase struct {
	Name      string `json:"name"`
	Object    string `json:"object"`    // a name from objects.yaml; the default is pod
	Operation string `json:"operation"` // the default is CREATE
	Request   object `json:"request"`   // further fields of the dry run

	Criterion json.RawMessage `json:"criterion"` // the one criterion of a Reject rule
	Patch     json.RawMessage `json:"patch"`     // the operations of one Patch rule
	Rules     []object        `json:"rules"`     // specs, named r0, r1, ...; by default Patch rules that always match

	Matches    *bool           `json:"matches"`
	Changes    json.RawMessage `json:"changes"` // an RFC 6902 patch that gives the expected object
	Rejections []string        `json:"rejections"`
	Invalid    string          `json:"invalid"` // the answer is 400, and its error contains this

	Differs string `json:"differs"` // why the result is deliberately not KubeMod 0.20's
}

func readYAML(t *testing.T, path string, into any) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(data, into))
}

func toJSON(t *testing.T, value any) json.RawMessage {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return data
}

// body returns the case as a request for a dry run.
func (c testCase) body(t *testing.T, manifest json.RawMessage) []byte {
	specs := c.Rules
	if c.Criterion != nil {
		specs = []object{{"type": toJSON(t, "Reject"), "match": toJSON(t, []json.RawMessage{c.Criterion})}}
	} else if specs == nil {
		specs = []object{{"patch": c.Patch}}
	}
	var rules []any
	for i, given := range specs {
		spec := object{"type": toJSON(t, "Patch"), "match": json.RawMessage(`[{"select": "$.kind"}]`)}
		maps.Copy(spec, given)
		rules = append(rules, map[string]any{
			"apiVersion": "api.kubemod.io/v1beta1", "kind": "ModRule",
			"metadata": map[string]string{"name": fmt.Sprint("r", i)}, "spec": spec,
		})
	}
	body := object{"resourceManifest": manifest, "modRules": toJSON(t, rules)}
	maps.Copy(body, c.Request)
	if c.Operation != "" {
		body["operation"] = toJSON(t, c.Operation)
	}
	return toJSON(t, body)
}
