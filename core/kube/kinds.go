package kube

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
	types "dragnet/core/kube/schema"
)

// Kinds finds the resource of a kind. A cluster's comes from discovery, and BuiltIn stands in where there
// is no cluster. It is immutable, and a nil *Kinds is empty.
type Kinds struct {
	apis []API
	// byKind leaves out subresources.
	byKind map[schema.GroupKind][]API
	// offline says that a kind which is not listed may exist all the same.
	offline bool
	// definitions may be nil.
	definitions DefinitionSource
}

// NewKinds returns the kinds of a cluster that serves these APIs and no others.
func NewKinds(apis []API) *Kinds {
	k := &Kinds{apis: slices.Compact(slices.SortedFunc(slices.Values(apis), compareAPIs)), byKind: map[schema.GroupKind][]API{}}
	for _, api := range k.apis {
		if api.Subresource == "" {
			k.byKind[api.Kind.GroupKind()] = append(k.byKind[api.Kind.GroupKind()], api)
		}
	}
	return k
}

// All returns every API, with the versions of each resource together. The caller must not change it.
func (k *Kinds) All() []API {
	if k == nil {
		return nil
	}
	return k.apis
}

// Versions returns the APIs that hold the objects of a kind. The caller must not change them.
func (k *Kinds) Versions(kind schema.GroupKind) []API {
	if k == nil {
		return nil
	}
	return k.byKind[kind]
}

// Of returns the resource of a kind, and whether the cluster serves it. Offline, every kind counts as served.
func (k *Kinds) Of(kind schema.GroupVersionKind) (api API, served bool) {
	versions := k.Versions(kind.GroupKind())
	if i := slices.IndexFunc(versions, func(api API) bool { return api.Kind == kind }); i >= 0 {
		return versions[i], true
	}
	switch {
	case k == nil || !k.offline:
		return API{}, false
	case len(versions) == 0:
		return guess(kind), true
	}
	api = versions[0]
	api.Version, api.Kind = kind.Version, kind
	return api, true
}

// OfResource returns a resource in a version, or in any if that is empty, and whether the cluster serves it.
func (k *Kinds) OfResource(resource Resource, version string) (api API, served bool) {
	for _, api := range k.All() {
		if api.Resource == resource && (version == "" || api.Version == version) {
			return api, true
		}
	}
	return API{}, false
}

// NotServed is the error for a kind of which Of is false.
func NotServed(kind schema.GroupVersionKind) error {
	return fmt.Errorf("the cluster does not serve %s in %s", kind.Kind, kind.GroupVersion())
}

// WithCRDs returns k with the kinds that CustomResourceDefinitions among the objects define.
func (k *Kinds) WithCRDs(objects []*doc.Value) *Kinds {
	defined, versions := map[schema.GroupKind]API{}, map[schema.GroupKind]map[string]types.Definition{}
	for _, object := range objects {
		spec := object.Get("spec")
		if KindOf(object).GroupKind() != CRDKind || !spec.Get("names", "kind").IsSet() {
			continue
		}
		api := guess(schema.GroupVersionKind{
			Group:   spec.Get("group").Text(),
			Version: spec.Get("versions").At(0).Get("name").Text(),
			Kind:    spec.Get("names", "kind").Text(),
		})
		api.Namespaced = spec.Get("scope").Text() != "Cluster"
		if plural := spec.Get("names", "plural").Text(); plural != "" {
			api.Name, api.Guessed = plural, false
		}
		defined[api.Kind.GroupKind()], versions[api.Kind.GroupKind()] = api, types.Definitions(object)
	}
	if len(defined) == 0 {
		return k
	}
	apis := slices.Clone(k.apis)
	for kind, api := range defined {
		if len(k.Versions(kind)) == 0 {
			apis = append(apis, api)
		}
	}
	with := NewKinds(apis)
	with.offline = k.offline
	with.definitions = func(api API) (map[string]types.Definition, error) { return versions[api.Kind.GroupKind()], nil }
	return with
}

// DefinitionSource returns, by version, what the CRD of a resource says. That is nil if there is no such CRD.
type DefinitionSource func(API) (map[string]types.Definition, error)

// WithDefinitions returns k with a source of CRDs.
func (k *Kinds) WithDefinitions(source DefinitionSource) *Kinds {
	with := *k
	with.definitions = source
	return &with
}

// Definition describes the objects of a resource. For a custom resource it may wait for the API server.
func (k *Kinds) Definition(api API) (types.Definition, error) {
	builtIn := types.DefinitionOf(api.Kind.GroupVersion().String(), api.Kind.Kind)
	if k == nil || k.definitions == nil || !strings.Contains(api.Group, ".") || clusterScoped[api.Group] != nil {
		return builtIn, nil
	}
	versions, err := k.definitions(api)
	if custom, found := versions[api.Version]; found && api.Kind.Group == api.Group {
		return custom, nil
	}
	return builtIn, err
}
