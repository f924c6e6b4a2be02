package main

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/core/kube/schema"
)

// metadata describes the fields of ObjectMeta, of which a CRD says nothing.
func metadata() *node {
	n := &node{Description: "The rule's name, and the namespace that sets its scope.", Type: "object"}
	n.Properties, n.AdditionalProperties = map[string]*node{}, false
	fields, descriptions := schema.For(reflect.TypeFor[metav1.ObjectMeta]()), metav1.ObjectMeta{}.SwaggerDoc()
	for _, name := range fields.Fields() {
		field := &node{Description: descriptions[name]}
		switch fields.Child(name).Form() {
		case schema.String:
			field.Type = "string"
		case schema.Map:
			field.Type, field.AdditionalProperties = "object", &node{Type: "string"}
		}
		n.Properties[name] = field
	}
	return n
}
