package kube

import (
	"encoding/base64"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
)

// Kinds that have a special meaning to Dragnet.
var (
	PodKind       = schema.GroupKind{Kind: "Pod"}
	NamespaceKind = schema.GroupKind{Kind: "Namespace"}
	NodeKind      = schema.GroupKind{Kind: "Node"}
	SecretKind    = schema.GroupKind{Kind: "Secret"}
	CRDKind       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

// LastAppliedPath leads to the manifest that client-side apply keeps in an object.
var LastAppliedPath = []string{"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"}

// IdentityPaths lead to the fields that name an object.
var IdentityPaths = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}

// KindOf returns the group, version and kind of an object.
func KindOf(object *doc.Value) schema.GroupVersionKind {
	group, version, hasGroup := strings.Cut(object.Get("apiVersion").Text(), "/")
	if !hasGroup {
		group, version = "", group
	}
	return schema.GroupVersionKind{Group: group, Version: version, Kind: object.Get("kind").Text()}
}

// WithoutBookkeeping returns an object without managedFields and the last-applied annotation, which are often most of its size.
func WithoutBookkeeping(object *doc.Value) *doc.Value {
	return object.WithPath([]string{"metadata", "managedFields"}, nil).WithPath(LastAppliedPath, nil)
}

// AsReference returns a copy of an object as a lookup finds it: WithoutBookkeeping, and with its keys sorted, so that no
// rule depends on where the object came from.
func AsReference(object *doc.Value) *doc.Value {
	sorted, _ := doc.Parse(WithoutBookkeeping(object).AppendSortedJSON(nil)) // it has been parsed before
	return sorted
}

// Labels presents the labels of an object to a label selector.
type Labels struct{ Object *doc.Value }

// Lookup implements labels.Labels.
func (l Labels) Lookup(key string) (string, bool) {
	value := l.Object.Get("metadata", "labels", key)
	return value.Text(), value != nil
}

// Has implements labels.Labels.
func (l Labels) Has(key string) bool { return l.Object.Get("metadata", "labels", key) != nil }

// Get implements labels.Labels.
func (l Labels) Get(key string) string { return l.Object.Get("metadata", "labels", key).Text() }

// WithoutStringData turns a Secret's stringData into data, as the API server would. Whoever applied stringData does not
// lose it when data is edited, so that would pass unnoticed.
func WithoutStringData(manifest *doc.Value) *doc.Value {
	if KindOf(manifest).GroupKind() != SecretKind {
		return manifest
	}
	for _, m := range manifest.Get("stringData").Members() {
		manifest = manifest.WithPath([]string{"data", m.Key}, doc.NewString(base64.StdEncoding.EncodeToString([]byte(m.Value.Text()))))
	}
	return manifest.Without("stringData")
}
