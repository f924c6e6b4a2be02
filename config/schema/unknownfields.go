package main

import (
	"fmt"

	"sigs.k8s.io/yaml"
)

// keepUnknownFields returns the CRD with pruning turned off at the top of a rule, and in every struct of its spec.
//
// The API server would drop a misspelt field in silence for each client that does not ask for strictness, before the
// webhook could refuse it. controller-gen's marker would have to be on every type, and cannot be put on LabelSelector.
func keepUnknownFields(source []byte) ([]byte, error) {
	var crd map[string]any
	if err := yaml.Unmarshal(source, &crd); err != nil {
		return nil, fmt.Errorf("read the CRD: %w", err)
	}
	versions, _ := child(crd, "spec")["versions"].([]any)
	for _, version := range versions {
		root := child(version, "schema", "openAPIV3Schema")
		root[preserveUnknownFields] = true
		keepBelow(child(root, "properties", "spec"))
	}
	text, err := yaml.Marshal(crd)
	return append([]byte("---\n"), text...), err
}

const preserveUnknownFields = "x-kubernetes-preserve-unknown-fields"

func keepBelow(schema map[string]any) {
	if schema == nil {
		return
	}
	for _, property := range child(schema, "properties") {
		schema[preserveUnknownFields] = true
		keepBelow(child(property))
	}
	keepBelow(child(schema, "items"))
	keepBelow(child(schema, "additionalProperties"))
}

// child follows keys through JSON maps. It returns nil if they lead to no map.
func child(v any, keys ...string) map[string]any {
	m, _ := v.(map[string]any)
	for _, key := range keys {
		m, _ = m[key].(map[string]any)
	}
	return m
}
