package schema

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"dragnet/core/doc"
)

// embedded returns, by name, the types that are assumed for fields anywhere in a custom resource. They find the parts of a
// pod template wherever an operator keeps them, with or without its CRD.
func embedded() map[string]*Type {
	describeEmbedded.Do(func() {
		textMap := &Type{form: Map, elem: &Type{form: String}}
		embeddedTypes = map[string]*Type{"metadata": {fields: map[string]*Type{"labels": textMap, "annotations": textMap}}}
		pod, seen := For(reflect.TypeFor[corev1.PodSpec]()), map[*Type]*Type{}
		container := pod.fields["containers"].elem
		for _, name := range []string{
			"initContainers", "containers", "ephemeralContainers", "volumes", "tolerations", "topologySpreadConstraints", "hostAliases",
			"nodeSelector", "securityContext", "volumeMounts", "env", "livenessProbe", "readinessProbe", "startupProbe",
		} {
			embeddedTypes[name] = lenient(cmp.Or(pod.fields[name], container.fields[name]), seen)
		}
	})
	return embeddedTypes
}

var (
	describeEmbedded sync.Once
	embeddedTypes    map[string]*Type
)

// lenient returns a type that merges as t does and accepts any value, as a field of that name may be something else.
func lenient(t *Type, seen map[*Type]*Type) *Type {
	if t == nil || seen[t] != nil {
		return seen[t]
	}
	c := &Type{itemKeys: t.itemKeys, isSet: t.isSet, required: t.required, defaults: t.defaults, union: t.union}
	c.prefersText = t.form == String
	seen[t] = c
	c.elem = lenient(t.elem, seen)
	c.fields = make(map[string]*Type, len(t.fields))
	for name, field := range t.fields {
		c.fields[name] = lenient(field, seen)
	}
	return c
}

// Definition is what Dragnet knows of one version of a kind, besides its resource.
type Definition struct {
	Type *Type
	// Frozen lists the fields that a CRD does not let an update change.
	Frozen []FrozenField
	// Replicas is the field that the scale subresource writes.
	Replicas []string
}

// FrozenField is a field that a validation rule compares with its old value.
type FrozenField struct {
	// Path has "*" for the items of a list and the values of a map.
	Path []string
	// OnceSet says that the field may still be set or removed. The API server skips the rules of a field that is missing.
	OnceSet bool
	// Conditional says that the rule has other ways to pass, so that some changes may be allowed.
	Conditional bool
	// OnlyPresence says that the rule compares has(), so that the value may change.
	OnlyPresence bool
}

// DefinitionOf describes a built-in kind, or a custom one whose CRD is not known.
func DefinitionOf(apiVersion, kind string) Definition {
	return Definition{Type: Of(apiVersion, kind), Replicas: specReplicas}
}

var specReplicas = []string{"spec", "replicas"}

// Definitions returns those of a CustomResourceDefinition, by version. They keep no part of crd.
func Definitions(crd *doc.Value) map[string]Definition {
	all := map[string]Definition{}
	for _, m := range crd.Get("spec", "versions").Members() {
		version := m.Value
		var d Definition
		d.Type = d.describe(version.Get("schema", "openAPIV3Schema"), customResource(), nil)
		d.Replicas = fieldsOf(version.Get("subresources", "scale", "specReplicasPath").Text())
		all[strings.Clone(version.Get("name").Text())] = d
	}
	return all
}

// describe returns assumed with the list keys and defaults of an OpenAPI schema. Where that adds nothing, as for most of
// a large CRD, it returns assumed itself.
func (d *Definition) describe(spec *doc.Value, assumed *Type, path []string) *Type {
	if spec.Kind() != doc.Object {
		return assumed
	}
	d.addFrozen(spec, path)
	t := *cmp.Or(assumed, &Type{})
	differs := t.setListType(spec)
	if element := cmp.Or(spec.Get("items"), spec.Get("additionalProperties")); element != nil {
		elem := d.describe(element, t.elem, append(path, "*"))
		differs = differs || elem != t.elem
		t.elem = elem
	}
	fields, defaults := map[string]*Type{}, map[string]*doc.Value{}
	maps.Copy(fields, t.fields)
	maps.Copy(defaults, t.defaults)
	for _, property := range spec.Get("properties").Members() {
		name := strings.Clone(property.Key)
		known := assumed.Child(name)
		if field := d.describe(property.Value, known, append(path, name)); field != known {
			fields[name], differs = field, true
			t.elem = nil // what was assumed to be a list or a map is a struct
		}
		if value := property.Value.Get("default"); value != nil {
			defaults[name], _ = doc.Parse(value.JSON())
			differs = true
		}
	}
	if !differs {
		return assumed
	}
	t.fields, t.defaults = fields, defaults
	return &t
}

// setListType reports whether the schema makes the list a map or a set.
func (t *Type) setListType(spec *doc.Value) bool {
	switch spec.Get("x-kubernetes-list-type").Text() {
	case "set":
		t.itemKeys, t.isSet = nil, true
	case "map":
		t.itemKeys, t.isSet = nil, false
		for _, key := range spec.Get("x-kubernetes-list-map-keys").Members() {
			t.itemKeys = append(t.itemKeys, []string{strings.Clone(key.Value.Text())})
		}
	default:
		return false
	}
	return true
}

// comparison finds self == oldSelf either way round, and the same for fields below them.
var comparison = regexp.MustCompile(`\b(self|oldSelf)((?:\.\??\w+)*)(\)?)\s*==\s*(?:has\()?(self|oldSelf)((?:\.\??\w+)*)`)

// addFrozen also takes a comparison that is only part of a rule. Leaving a patch out never makes a request fail.
func (d *Definition) addFrozen(spec *doc.Value, path []string) {
	for _, validation := range spec.Get("x-kubernetes-validations").Members() {
		rule := validation.Value.Get("rule").Text()
		conditional := strings.Contains(rule, "||") || strings.Contains(rule, "!(") || strings.Contains(strings.ReplaceAll(rule, ".?", "."), "?")
		for _, match := range comparison.FindAllStringSubmatch(rule, -1) {
			left, right := fieldsOf(match[2]), fieldsOf(match[5])
			if match[1] == match[4] || !slices.Equal(left, right) {
				continue
			}
			onceSet := len(left) == 0 && !validation.Value.Get("optionalOldSelf").IsTrue()
			d.Frozen = append(d.Frozen, FrozenField{
				Path: slices.Concat(path, left), OnceSet: onceSet, Conditional: conditional, OnlyPresence: match[3] != "",
			})
		}
	}
}

// fieldsOf splits a path such as .spec.?size.
func fieldsOf(path string) []string {
	return strings.FieldsFunc(strings.Clone(path), func(r rune) bool { return r == '.' || r == '?' })
}
