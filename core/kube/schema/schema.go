// Package schema describes the built-in kinds, from the Go types of k8s.io/api.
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
	form     Form
	fields   map[string]*Type
	elem     *Type
	mergeKey string
	// oneOf says that the items of a list have one field besides their key.
	oneOf bool
	// required lists the fields of a struct that are written even when they are empty.
	required []string
}

// Form returns what JSON the field accepts.
func (t *Type) Form() Form {
	if t == nil {
		return Unknown
	}
	return t.form
}

// MergeKey returns the key by which Kubernetes tells the items of a list apart, or "".
func (t *Type) MergeKey() string {
	if t == nil {
		return ""
	}
	return t.mergeKey
}

// PatchMergeKey returns the key by which client-side apply merges a list, or "" if it replaces the list.
func (t *Type) PatchMergeKey() string { return t.MergeKey() }

// Excludes reports whether an item of a list cannot have both of two fields.
func (t *Type) Excludes(a, b string) bool {
	if t.MergeKey() == "" || a == b || a == t.mergeKey || b == t.mergeKey {
		return false
	}
	return t.oneOf || a == b+"From" || b == a+"From"
}

var (
	textMap = &Type{form: Map, elem: &Type{form: String}}

	// embeddedMetadata is assumed for any "metadata" inside a custom resource, such as a pod template's.
	embeddedMetadata = &Type{fields: map[string]*Type{"labels": textMap, "annotations": textMap}}
)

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
	if key == "metadata" {
		return embeddedMetadata
	}
	return nil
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
		addFields(t, goType, seen)
	}
	return t
}

func addFields(t *Type, goType reflect.Type, seen map[reflect.Type]*Type) {
	for field := range goType.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			addFields(t, field.Type, seen)
		} else if name != "" && name != "-" {
			child := describe(field.Type, seen)
			if key := field.Tag.Get("patchMergeKey"); key != "" && child.form == List {
				child = &Type{form: List, elem: describe(field.Type.Elem(), seen), mergeKey: key}
				// Kubernetes marks volumes and the like so that a patch drops the fields it leaves out.
				child.oneOf = strings.Contains(field.Tag.Get("patchStrategy"), "retainKeys")
			}
			t.fields[name] = child
			if options == "" && field.Type.Kind() != reflect.Pointer {
				t.required = append(t.required, name)
			}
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
