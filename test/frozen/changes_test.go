package frozen

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"dragnet/core/doc"
)

// change is an object with one field set, changed or removed.
type change struct {
	field         doc.Pointer
	value, object *doc.Value
}

func (c change) String() string {
	if c.value == nil {
		return "remove " + c.field.String()
	}
	return "set " + c.field.String() + " to " + string(c.value.JSON())
}

// untried are the fields that say which object is meant, and the API server's records.
var untried = []string{"/apiVersion", "/kind", "/metadata/resourceVersion", "/metadata/managedFields", "/metadata/generation"}

// specialKeys are the labels and annotations that the API server reads, by the name of their map.
var specialKeys = map[string]map[string]string{
	"annotations": {
		"container.apparmor.security.beta.kubernetes.io/app": "runtime/default",
		"container.seccomp.security.alpha.kubernetes.io/app": "runtime/default",
		"controller.kubernetes.io/pod-deletion-cost":         "1",
		"deprecated.daemonset.template.generation":           "5",
		"batch.kubernetes.io/job-tracking":                   "",
		"kubernetes.io/config.mirror":                        "other",
		"kubernetes.io/ingress.class":                        "other",
		"kubernetes.io/service-account.name":                 "other",
		"volume.beta.kubernetes.io/storage-class":            "other",
		"volume.beta.kubernetes.io/storage-provisioner":      "other",
	},
	"labels": {
		"kubernetes.io/metadata.name":         "other",
		"kubernetes.io/hostname":              "other",
		"node.kubernetes.io/pool":             "other",
		"node-restriction.kubernetes.io/pool": "other",
	},
}

// validText holds values for the fields and list items that take no plain word.
var validText = map[string]string{
	"clusterIP": "10.96.0.77", "clusterIPs": "10.96.0.77", "podCIDR": "10.2.0.0/24", "podCIDRs": "fd00::/64", "cidrs": "10.200.0.0/24",
	"finalizers": "example.com/other", "loadBalancerClass": "example.com/other", "controller": "example.com/other",
}

// schemas are those of one OpenAPI document, by name.
type schemas struct{ *doc.Value }

// resolve returns a schema without its reference, and the name that this had.
func (s schemas) resolve(schema *doc.Value) (resolved *doc.Value, typeName string) {
	reference := cmp.Or(schema.Get("allOf").At(0), schema).Get("$ref")
	if reference == nil {
		return schema, ""
	}
	name := path.Base(reference.Text())
	return s.Get(name), path.Ext(name)
}

// changes returns the variants of a value. It tries every field of the structs that the value has, and does not descend into
// those that it lacks.
func (s schemas) changes(schema, value *doc.Value, at doc.Pointer) (all []change) {
	schema, _ = s.resolve(schema)
	try := func(key, name string, child, present *doc.Value, with func(*doc.Value) *doc.Value) {
		field := append(slices.Clone(at), key)
		if slices.Contains(untried, field.String()) {
			return
		}
		values := []*doc.Value{nil}
		if present.IsContainer() {
			for _, c := range s.changes(child, present, field) {
				all = append(all, change{c.field, c.value, with(c.object)})
			}
		} else {
			values = append(values, s.examples(child, name, present)...)
		}
		for _, v := range values {
			if !doc.Equal(v, present) {
				all = append(all, change{field, v, with(v)})
			}
		}
	}
	tryKey := func(key string, child *doc.Value) {
		try(key, key, child, value.Get(key), func(v *doc.Value) *doc.Value { return value.WithPath([]string{key}, v) })
	}
	switch items, values := schema.Get("items"), schema.Get("additionalProperties"); {
	case items != nil:
		for _, i := range slices.Compact([]int{0, value.Len()}) {
			try(strconv.Itoa(i), at[len(at)-1], items, value.At(i), func(v *doc.Value) *doc.Value { return withItem(value, i, v) })
		}
	case values != nil:
		tryKey("other", values)
		for _, m := range value.Members() {
			tryKey(m.Key, values)
		}
	default:
		for _, property := range schema.Get("properties").Members() {
			tryKey(property.Key, property.Value)
		}
	}
	return all
}

// withItem replaces, appends or removes an item.
func withItem(list *doc.Value, i int, item *doc.Value) *doc.Value {
	items := slices.Clone(list.Members()[:i])
	if item != nil {
		items = append(items, doc.Member{Value: item})
	}
	return doc.ListOf(append(items, list.Members()[min(i+1, list.Len()):]...))
}

// examples returns values for a field. Numbers lie on both sides of the present one, which may be nil.
func (s schemas) examples(schema *doc.Value, name string, present *doc.Value) (all []*doc.Value) {
	enum := schema.Get("enum")
	schema, typeName := s.resolve(schema)
	text := func(text string) []*doc.Value { return []*doc.Value{doc.NewString(text)} }
	first := func(schema *doc.Value, name string) *doc.Value { return s.examples(schema, name, nil)[0] }
	switch kind := schema.Get("type").Text(); {
	case enum != nil:
		for _, m := range enum.Members() {
			all = append(all, m.Value)
		}
		return all
	case typeName == ".Quantity":
		return append(text("2Gi"), text("512Mi")...)
	case typeName == ".SecretReference":
		return []*doc.Value{doc.NewObject().With("name", doc.NewString("a")).With("namespace", doc.NewString("a"))}
	case typeName == ".VolumeNodeAffinity":
		return []*doc.Value{doc.NewObject().With("required", first(schema.Get("properties", "required"), ""))}
	case schema.Get("format").Text() == "date-time":
		return text("2025-05-01T10:00:00.000000Z")
	case schema.Get("format").Text() == "byte":
		return text("b3RoZXI=")
	case kind == "boolean":
		return []*doc.Value{doc.NewBool(true), doc.NewBool(false)}
	case kind == "integer", kind == "number", typeName == ".IntOrString":
		n, _ := present.Int()
		return []*doc.Value{doc.NewInt(n + 1), doc.NewInt(max(n-1, 0))}
	case kind == "array":
		return []*doc.Value{doc.NewList(first(schema.Get("items"), name))}
	case schema.Get("additionalProperties") != nil:
		return []*doc.Value{doc.NewObject().With("other", first(schema.Get("additionalProperties"), ""))}
	case kind == "object":
		object := doc.NewObject()
		for _, key := range schema.Get("required").Members() {
			name := key.Value.Text()
			object = object.With(name, first(schema.Get("properties", name), name))
		}
		return []*doc.Value{object}
	}
	return text(cmp.Or(validText[name], "other"))
}

func specialKeyChanges(object *doc.Value) (all []change) {
	for name, keys := range specialKeys {
		for key, text := range keys {
			field, value := doc.Pointer{"metadata", name, key}, doc.NewString(text)
			all = append(all, change{field, value, object.WithPath(field, value)})
		}
	}
	return all
}
