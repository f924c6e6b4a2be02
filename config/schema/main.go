// Command schema turns pruning off in the CustomResourceDefinition, and derives the JSON Schema for editors from it.
//
// The CRD is lax on purpose, so that the webhook can report every error at once. The schema adds what it leaves out.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/patch"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: schema CRD OUTPUT")
	}
	crd, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	crd, err = keepUnknownFields(crd)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], crd, 0o644); err != nil {
		log.Fatal(err)
	}
	schema, err := derive(crd)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], schema, 0o644); err != nil {
		log.Fatal(err)
	}
}

// node is the part of JSON Schema that the CRD needs.
type node struct {
	Schema      string           `json:"$schema,omitempty"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Type        string           `json:"type,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Minimum     int              `json:"minimum,omitempty"`
	Maximum     int              `json:"maximum,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	Items       *node            `json:"items,omitempty"`
	If          *node            `json:"if,omitempty"`
	Else        *node            `json:"else,omitempty"`
	// AdditionalProperties is false or a *node.
	AdditionalProperties any `json:"additionalProperties,omitempty"`
}

func texts[T ~string](values ...T) (all []string) {
	for _, v := range values {
		all = append(all, string(v))
	}
	return all
}

// enums holds the allowed values by a field's name, which for the items of a list is the list's.
var enums = map[string][]string{
	"type":                texts(v1beta1.TypePatch, v1beta1.TypeReject, v1beta1.TypeGenerate, v1beta1.TypeVerify),
	"action":              texts(v1beta1.Enforce, v1beta1.Warn, v1beta1.Audit),
	"failurePolicy":       texts(v1beta1.Fail, v1beta1.Ignore),
	"admissionOperations": texts(v1beta1.Create, v1beta1.Update, v1beta1.Delete, v1beta1.Connect),
	"matchFor":            texts(v1beta1.MatchAny, v1beta1.MatchAll),
	"op":                  texts(patch.Ops...),
	"sync":                texts(v1beta1.SyncAlways, v1beta1.SyncOnce),
	"onRemove":            texts(v1beta1.RemoveDelete, v1beta1.RemoveKeep, v1beta1.RemoveKeepOnRuleDeletion),
	"operator":            {"In", "NotIn", "Exists", "DoesNotExist"},
}

func derive(source []byte) ([]byte, error) {
	var crd v1.CustomResourceDefinition
	if err := yaml.Unmarshal(source, &crd); err != nil {
		return nil, fmt.Errorf("read the CRD: %w", err)
	}
	if len(crd.Spec.Versions) != 1 || crd.Spec.Versions[0].Schema == nil {
		return nil, errors.New("the CRD must have one version, with a schema")
	}
	root := convert("", crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", crd.Spec.Names.Kind
	root.Required = []string{"apiVersion", "kind", "metadata", "spec"}
	root.Properties["apiVersion"] = constant("The group and version of ModRules.", v1beta1.GroupVersion.String())
	root.Properties["kind"] = constant("The kind of object.", crd.Spec.Names.Kind)
	root.Properties["metadata"] = metadata()
	root.Properties["status"] = &node{Description: root.Properties["status"].Description, Type: "object"}
	fields := root.Properties["spec"].Properties
	if crd.Spec.Names.Kind == v1beta1.ExceptionKind {
		fields["action"].Enum = texts(v1beta1.ExceptionSkip, v1beta1.ExceptionAudit, v1beta1.ExceptionWarn)
	} else {
		fields["executionTier"].Minimum, fields["executionTier"].Maximum = v1beta1.MinTier, v1beta1.MaxTier
		operation := fields["patch"].Items
		operation.If = &node{Properties: map[string]*node{"op": {Enum: texts(v1beta1.OpApplyConfiguration, v1beta1.OpJSONPatch)}}}
		operation.Else = &node{Required: []string{"path"}}
	}
	schema, err := json.MarshalIndent(root, "", "  ")
	return append(schema, '\n'), err
}

func constant(description, value string) *node {
	return &node{Description: description, Type: "string", Enum: []string{value}}
}

func convert(name string, from *v1.JSONSchemaProps) *node {
	n := &node{Description: from.Description, Type: from.Type, Required: from.Required}
	switch {
	case from.Type == "string":
		n.Enum = enums[name]
	case from.Items != nil:
		n.Items = convert(name, from.Items.Schema)
	case from.AdditionalProperties != nil:
		n.AdditionalProperties = convert("", from.AdditionalProperties.Schema)
	case from.Properties != nil:
		n.Properties, n.AdditionalProperties = map[string]*node{}, false
		for key, property := range from.Properties {
			n.Properties[key] = convert(key, &property)
		}
	}
	return n
}
