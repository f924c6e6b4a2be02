package schema

import (
	"maps"

	"dragnet/core/doc"
)

var openAPIForms = map[string]Form{"string": String, "boolean": Bool, "integer": Int64, "number": Float}

// Declared returns the type that the OpenAPI schema of a CRD declares, with every field and its form. It is for checking
// rules; a Definition, which merges use, accepts any value.
func Declared(openAPI *doc.Value) *Type {
	t := declared(openAPI)
	if t.Form() != Struct {
		return customResource()
	}
	maps.Copy(t.fields, customResource().fields)
	return t
}

func declared(spec *doc.Value) *Type {
	switch kind := spec.Get("type").Text(); {
	case spec.Get("x-kubernetes-int-or-string").IsTrue():
		return &Type{form: IntOrString}
	case spec.Get("x-kubernetes-preserve-unknown-fields").IsTrue() || spec.Get("x-kubernetes-embedded-resource").IsTrue():
		return &Type{}
	case kind == "array":
		return &Type{form: List, elem: declared(spec.Get("items"))}
	case kind == "object" && spec.Get("properties").Len() == 0:
		return &Type{form: Map, elem: declared(spec.Get("additionalProperties"))}
	case kind != "object":
		return &Type{form: openAPIForms[kind]}
	}
	t := &Type{form: Struct, fields: map[string]*Type{}}
	for _, m := range spec.Get("properties").Members() {
		t.fields[m.Key] = declared(m.Value)
	}
	return t
}
