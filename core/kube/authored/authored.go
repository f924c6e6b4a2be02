// Package authored recovers an object as its author wrote it, before the API server's defaults.
//
// Both sources are sent by the client, so they serve conventions and not security.
package authored

import (
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// LastAppliedPath leads to the manifest that client-side apply keeps in an object.
var LastAppliedPath = []string{"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"}

// LastApplied returns that manifest, or nil.
func LastApplied(object *doc.Value) *doc.Value {
	text := object.Get(LastAppliedPath...).Text()
	if text == "" {
		return nil
	}
	if manifest, err := doc.Parse([]byte(text)); err == nil && manifest.Kind() == doc.Object {
		return manifest
	}
	return nil
}

// Of returns what was applied of an object, or nil if it was never applied. manager is the field
// manager of the request.
func Of(object *doc.Value, manager string) *doc.Value {
	var sets []*doc.Value
	applying := false
	for _, entry := range object.Get("metadata", "managedFields").Members() {
		if entry.Value.Get("operation").Text() == "Apply" && entry.Value.Get("subresource") == nil {
			sets = append(sets, entry.Value.Get("fieldsV1"))
			applying = applying || entry.Value.Get("manager").Text() == manager
		}
	}
	// Controllers copy annotations to the objects that they make.
	if manifest := LastApplied(object); !applying && manifest != nil && doc.Equal(manifest.Get("kind"), object.Get("kind")) {
		return manifest
	}
	if sets == nil {
		return nil
	}
	applied := project(object, schema.Of(object.Get("apiVersion").Text(), object.Get("kind").Text()), sets)
	// A field set never lists what identifies the object.
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		applied = applied.WithPath(path, object.Get(path...))
	}
	return applied
}

// project returns the parts of v that any of the field sets of server-side apply names.
func project(v *doc.Value, t *schema.Type, sets []*doc.Value) *doc.Value {
	// An empty set stands for a value as a whole, or for an empty map. Requests that were written
	// as {} must not come back with their defaults.
	isLeaf := !slices.ContainsFunc(sets, func(set *doc.Value) bool { return set.Len() > 0 })
	if !v.IsContainer() || isLeaf && t.Child("").Form() != schema.Quantity {
		return v
	}
	var kept []doc.Member
	items := itemSets(v, sets)
	for _, m := range v.Members() {
		var below []*doc.Value
		if v.Kind() == doc.List {
			below = items.of(m.Value)
		}
		for _, set := range sets {
			if member := set.Get("f:" + m.Key); member != nil && v.Kind() == doc.Object {
				below = append(below, member)
			}
		}
		if below != nil {
			kept = append(kept, doc.Member{Key: m.Key, Value: project(m.Value, t.Child(m.Key), below)})
		}
	}
	if v.Kind() == doc.List {
		return doc.ListOf(kept)
	}
	return doc.NewObject(kept...)
}

// itemIndex finds the field sets of a list's items, which are named by their keys (k:) or their value (v:).
type itemIndex struct {
	keys []string
	sets map[string][]*doc.Value
}

func itemSets(list *doc.Value, sets []*doc.Value) itemIndex {
	if list.Kind() != doc.List {
		return itemIndex{}
	}
	index := itemIndex{sets: map[string][]*doc.Value{}}
	for _, set := range sets {
		for _, m := range set.Members() {
			prefix, text, _ := strings.Cut(m.Key, ":")
			id, err := doc.Parse([]byte(text))
			if err != nil {
				continue
			}
			if prefix == "k" && index.keys == nil {
				for _, key := range id.Members() {
					index.keys = append(index.keys, key.Key)
				}
			}
			name := string(id.AppendSortedJSON(nil))
			index.sets[name] = append(index.sets[name], m.Value)
		}
	}
	return index
}

func (x itemIndex) of(item *doc.Value) []*doc.Value {
	if x.keys != nil {
		id := make([]doc.Member, len(x.keys))
		for i, key := range x.keys {
			id[i] = doc.Member{Key: key, Value: item.Get(key)}
		}
		item = doc.NewObject(id...)
	}
	return x.sets[string(item.AppendSortedJSON(nil))]
}
