package schema

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"dragnet/core/doc"
)

var zeroValues = map[Form]*doc.Value{
	Struct: doc.NewObject(), Map: doc.NewObject(), List: doc.NewList(), String: doc.NewString(""), Bool: doc.NewBool(false),
	Int32: doc.NewInt(0), Int64: doc.NewInt(0), IntOrString: doc.NewInt(0), Quantity: doc.NewInt(0),
}

var tcp = map[string]*doc.Value{"protocol": doc.NewString("TCP")}

// serverDefaults holds what the API server fills into the keys of list items, and into items that have no key. Without
// them, an item would not be recognised once it is stored.
var serverDefaults = map[reflect.Type]map[string]*doc.Value{
	reflect.TypeFor[corev1.ContainerPort]():                           tcp,
	reflect.TypeFor[corev1.ServicePort]():                             tcp,
	reflect.TypeFor[corev1.EndpointPort]():                            tcp,
	reflect.TypeFor[discoveryv1.EndpointPort]():                       tcp,
	reflect.TypeFor[networkingv1.NetworkPolicyPort]():                 tcp,
	reflect.TypeFor[corev1.Toleration]():                              {"operator": doc.NewString("Equal")},
	reflect.TypeFor[corev1.ObjectFieldSelector]():                     {"apiVersion": doc.NewString("v1")},
	reflect.TypeFor[corev1.ServiceAccountTokenProjection]():           {"expirationSeconds": doc.NewInt(3600)},
	reflect.TypeFor[batchv1.PodFailurePolicyOnPodConditionsPattern](): {"status": doc.NewString("True")},
}

// itemKeys holds the keys that the Go types name only in comments, or not at all.
var itemKeys = map[reflect.Type]string{
	reflect.TypeFor[corev1.ContainerPort]():            "containerPort protocol",
	reflect.TypeFor[corev1.ServicePort]():              "port protocol",
	reflect.TypeFor[corev1.TopologySpreadConstraint](): "topologyKey whenUnsatisfiable",
	reflect.TypeFor[corev1.ContainerResizePolicy]():    "resourceName",
	reflect.TypeFor[corev1.LimitRangeItem]():           "type",
	reflect.TypeFor[corev1.Taint]():                    "key effect",
	reflect.TypeFor[corev1.PersistentVolumeClaim]():    "metadata.name",
	reflect.TypeFor[rbacv1.Subject]():                  "name kind namespace",
}

func describeList(field reflect.StructField, name string, item *Type) *Type {
	t := &Type{form: List, elem: item, patchMergeKey: field.Tag.Get("patchMergeKey")}
	keys := cmp.Or(itemKeys[field.Type.Elem()], t.patchMergeKey)
	if keys == "" && item.fields["name"].Form() == String {
		keys = "name"
	}
	for key := range strings.FieldsSeq(keys) {
		t.itemKeys = append(t.itemKeys, strings.Split(key, "."))
	}
	t.isSet = keys == "" && (name == "tolerations" || name == "hostnames" || field.Tag.Get("patchStrategy") == "merge")
	return t
}

// PatchMergeKey returns the key by which client-side apply merges a list, or "" if it replaces the list.
func (t *Type) PatchMergeKey() string {
	if t == nil {
		return ""
	}
	return t.patchMergeKey
}

// MergesItems reports whether a list is known to have keys, or to be a set.
func (t *Type) MergesItems() bool { return t != nil && (t.itemKeys != nil || t.isSet) }

// HasKeys reports whether the items of a list are known to have keys.
func (t *Type) HasKeys() bool { return t != nil && t.itemKeys != nil }

// KeyedByName returns the type of a list that is t, but for having the key name.
func (t *Type) KeyedByName() *Type { return &Type{elem: t.Child(""), itemKeys: [][]string{{"name"}}} }

// AsSet returns the type of a list that is t, but for being a set.
func (t *Type) AsSet() *Type { return &Type{elem: t.Child(""), isSet: true} }

// HasKey reports whether an item of a list has the key of that list.
func (t *Type) HasKey(item *doc.Value) bool {
	return t != nil && slices.ContainsFunc(t.itemKeys, func(key []string) bool { return item.Get(key...).IsSet() })
}

// SameItem reports whether wanted names the item present of a list: by its keys or, if it has none, by its value.
func (t *Type) SameItem(wanted, present *doc.Value) bool {
	item := t.Child("")
	if !t.HasKey(wanted) {
		return item.Same(wanted, present)
	}
	for i, key := range t.itemKeys {
		a, b := wanted.Get(key...), present.Get(key...)
		if a == nil && i > 0 && item.Requires(key[0]) {
			continue // a part of an item need not repeat every key
		}
		if !doc.Equal(item.OrDefault(key[0], a), item.OrDefault(key[0], b)) {
			return false
		}
	}
	return true
}

// OrDefault returns the value v of a field, or what it means that the field is missing.
func (t *Type) OrDefault(key string, v *doc.Value) *doc.Value {
	switch {
	case v.IsSet():
		return v
	case t == nil:
		return nil
	}
	return t.defaults[key]
}

// Same reports whether the API server would store two values alike. It may miss that they are, and never errs the other way.
func (t *Type) Same(a, b *doc.Value) bool {
	switch {
	case doc.Equal(a, b):
		return true
	case t.Form() == Quantity:
		x, okX := ParseQuantity(a.Text())
		y, okY := ParseQuantity(b.Text())
		return okX && okY && x.Equal(y)
	case !a.IsContainer() || a.Kind() != b.Kind() || a.Kind() == doc.List && a.Len() != b.Len():
		return false
	}
	for pair := range doc.Pairs(a, b) {
		if !t.Child(pair.Key).Same(t.OrDefault(pair.Key, pair.Was), t.OrDefault(pair.Key, pair.Now)) {
			return false
		}
	}
	return true
}
