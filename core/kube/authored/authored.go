// Package authored recovers an object as its author wrote it, before the API server's defaults.
//
// Both sources are sent by the client, so they serve conventions and not security.
package authored

import (
	"cmp"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/fieldset"
	"dragnet/core/kube/schema"
)

// LastApplied returns the manifest that client-side apply keeps in an object, or nil.
func LastApplied(object *doc.Value) *doc.Value {
	text := object.Get(kube.LastAppliedPath...).Text()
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
	var set *fieldset.Set
	applying := false
	for entry := range fieldset.Entries(object) {
		if entry.Applied {
			set = entry.Fields().Union(cmp.Or(set, &fieldset.Set{}))
			applying = applying || entry.Manager == manager
		}
	}
	// Controllers copy annotations to the objects that they make.
	if manifest := LastApplied(object); !applying && manifest != nil && doc.Equal(manifest.Get("kind"), object.Get("kind")) {
		return manifest
	}
	if set == nil {
		return nil
	}
	applied := fieldset.Project(object, schema.Of(object.Get("apiVersion").Text(), object.Get("kind").Text()), set)
	// A field set never lists what identifies the object.
	for _, path := range kube.IdentityPaths {
		applied = applied.WithPath(path, object.Get(path...))
	}
	return applied
}
