package catalog

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/rule"
	"dragnet/core/store"
)

// API is one version of a resource or subresource.
type API struct {
	rule.Resource
	Version string
	// Kind is what its requests carry, which for a subresource may be of another group.
	Kind       schema.GroupVersionKind
	Namespaced bool
	ReadOnly   bool `json:",omitempty"`
}

// GroupVersionResource returns where requests for the API go.
func (a API) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: a.Group, Version: a.Version, Resource: a.Name}
}

// Concerns reports whether the API's objects can be in a rule's scope, and of a kind that it matches.
func (a API) Concerns(r *rule.Rule, rules *store.Snapshot) bool {
	inNamespaces := r.Namespace != rules.SystemNamespace() || r.TargetNamespaces != nil || r.NamespaceSelector != nil
	return (a.Namespaced && inNamespaces || !a.Namespaced && rules.Covers(r, "")) && r.Hears(a.Resource, a.Kind.GroupVersion().String(), a.Kind.Kind)
}

// OfKind returns the resource that holds the objects of a kind.
func OfKind(apis []API, kind schema.GroupVersionKind) (api API, served bool) {
	if i := slices.IndexFunc(apis, func(api API) bool { return api.Kind == kind && api.Subresource == "" }); i >= 0 {
		return apis[i], true
	}
	return API{}, false
}

// listing is one answer of discovery. An aggregated API that is down is absent from it.
type listing struct {
	apis      []API
	resources sets.Set[rule.Resource]
	versions  sets.Set[schema.GroupVersion]
}

func newListing(lists map[schema.GroupVersion]*metav1.APIResourceList) *listing {
	l := &listing{resources: sets.New[rule.Resource](), versions: sets.KeySet(lists)}
	for version, list := range lists {
		for _, r := range list.APIResources {
			api := API{Version: version.Version, Kind: version.WithKind(r.Kind), Namespaced: r.Namespaced,
				Group: version.Group}
			api.Name, api.Subresource, _ = strings.Cut(r.Name, "/")
			if r.Version != "" {
				api.Kind.Group, api.Kind.Version = r.Group, r.Version
			}
			api.ReadOnly = len(r.Verbs) > 0 && sets.New("get", "list", "watch").HasAll(r.Verbs...)
			l.apis = append(l.apis, api)
			l.resources.Insert(api.Resource)
		}
	}
	slices.SortFunc(l.apis, compare)
	return l
}

// compare keeps the versions of a resource together.
func compare(a, b API) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Subresource, b.Subresource), cmp.Compare(a.Version, b.Version))
}

// with adds those of earlier that are not listed although their CRD or APIService is still there.
func (l *listing) with(earlier []API, hasDefinition, hasService func(name string) bool) []API {
	apis := slices.Clone(l.apis)
	for _, api := range earlier {
		if !l.resources.Has(rule.Resource{Group: api.Group, Name: api.Name}) && hasDefinition(api.Name+"."+api.Group) ||
			!l.versions.Has(schema.GroupVersion{Group: api.Group, Version: api.Version}) && hasService(api.Version+"."+api.Group) {
			apis = append(apis, api)
		}
	}
	slices.SortFunc(apis, compare)
	return apis
}
