// Package schema describes the fields of a kind: their JSON types, how their lists merge, and which exclude each other.
// A built-in kind is described from its Go type in k8s.io/api, and a custom one from its CustomResourceDefinition.
package schema

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"dragnet/core/doc"
)

// Form is what JSON a field accepts.
type Form uint8

// The forms of a field.
const (
	Unknown Form = iota
	Struct
	Map
	List
	String
	Bool
	Int32
	Int64
	Float
	Bytes
	Time
	Quantity
	IntOrString
)

// Type describes a field. A nil *Type is a field of which nothing is known.
type Type struct {
	form   Form
	fields map[string]*Type
	elem   *Type
	// itemKeys tell the items of a list apart. The first is patchMergeKey, if there is one.
	itemKeys      [][]string
	patchMergeKey string
	isSet         bool
	// required lists the fields of a struct that are written even when they are empty.
	required []string
	// defaults holds what the fields of a struct mean when they are missing.
	defaults map[string]*doc.Value
	union    union
	// prefersText marks a field of a custom resource that is a string in a pod template.
	prefersText bool
}

// Form returns what JSON the field accepts.
func (t *Type) Form() Form {
	if t == nil {
		return Unknown
	}
	return t.form
}

// Child returns the type of a member: a field, a map's value or a list's item.
func (t *Type) Child(key string) *Type {
	switch {
	case t != nil && t.elem != nil:
		return t.elem
	case t != nil && t.fields != nil:
		if field := t.fields[key]; field != nil || t.form == Struct {
			return field
		}
	}
	return embedded()[key]
}

// Fields returns the names of a struct's fields, in order.
func (t *Type) Fields() []string {
	if t == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(t.fields))
}

// Requires reports whether a struct always has a field.
func (t *Type) Requires(key string) bool { return t != nil && slices.Contains(t.required, key) }

// For describes a Go type by its JSON tags.
func For(goType reflect.Type) *Type { return describe(goType, map[reflect.Type]*Type{}) }

var customResource = sync.OnceValue(func() *Type {
	return &Type{fields: For(reflect.TypeFor[metav1.PartialObjectMetadata]()).fields}
})

// Of returns the type of an object. Of a kind that is not built in, only the metadata is known.
func Of(apiVersion, kind string) *Type {
	if builtIn := kinds()[kindKey{apiVersion, kind}]; builtIn != nil {
		return builtIn()
	}
	return customResource()
}

// IsBuiltIn reports whether a kind is one of Kubernetes' own that are generally available.
func IsBuiltIn(apiVersion, kind string) bool { return kinds()[kindKey{apiVersion, kind}] != nil }

// describe fills seen before it descends, as some types contain themselves.
func describe(goType reflect.Type, seen map[reflect.Type]*Type) *Type {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if t, ok := seen[goType]; ok {
		return t
	}
	t := &Type{form: formOf(goType)}
	seen[goType] = t
	switch t.form {
	case Map, List:
		t.elem = describe(goType.Elem(), seen)
	case Struct:
		t.fields = map[string]*Type{}
		t.defaults = map[string]*doc.Value{}
		addFields(t, goType, seen)
		maps.Copy(t.defaults, serverDefaults[goType])
	}
	return t
}

func addFields(t *Type, goType reflect.Type, seen map[reflect.Type]*Type) {
	if u, found := unions[goType]; found {
		t.union = u
	} else if slices.Contains(wholeUnions, goType) {
		defer func(others []string) {
			t.union.members = slices.DeleteFunc(t.Fields(), func(name string) bool { return slices.Contains(others, name) })
		}(t.Fields())
	}
	for field := range goType.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			addFields(t, field.Type, seen)
		}
		if name == "" || name == "-" {
			continue
		}
		child := describe(field.Type, seen)
		if child.form == List {
			child = describeList(field, name, describe(field.Type.Elem(), seen))
		}
		t.fields[name] = child
		switch {
		case field.Type.Kind() == reflect.Pointer:
		case options == "":
			t.required = append(t.required, name)
		default:
			t.defaults[name] = zeroValues[child.form]
		}
	}
}

func formOf(goType reflect.Type) Form {
	switch goType {
	case reflect.TypeFor[resource.Quantity]():
		return Quantity
	case reflect.TypeFor[intstr.IntOrString]():
		return IntOrString
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return Time
	case reflect.TypeFor[[]byte]():
		return Bytes
	}
	if reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return Unknown
	}
	return map[reflect.Kind]Form{
		reflect.Struct: Struct, reflect.Map: Map, reflect.Slice: List, reflect.String: String, reflect.Bool: Bool,
		reflect.Int32: Int32, reflect.Int64: Int64, reflect.Float32: Float, reflect.Float64: Float,
	}[goType.Kind()]
}
