package catalog

import (
	"cmp"
	"slices"
	"strings"

	"dragnet/core/kube"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// OfKind returns the resource that holds the objects of a kind.
func OfKind(apis []kube.API, kind schema.GroupVersionKind) (api kube.API, served bool) {
	if i := slices.IndexFunc(apis, func(api kube.API) bool { return api.Kind == kind && api.Subresource == "" }); i >= 0 {
		return apis[i], true
	}
	return kube.API{}, false
}

// listing is one answer of discovery. An aggregated API that is down is absent from it.
type listing struct {
	apis      []kube.API
	resources sets.Set[kube.Resource]
	versions  sets.Set[schema.GroupVersion]
}

func newListing(lists map[schema.GroupVersion]*metav1.APIResourceList) *listing {
	l := &listing{resources: sets.New[kube.Resource](), versions: sets.KeySet(lists)}
	for version, list := range lists {
		for _, r := range list.APIResources {
			api := kube.API{Version: version.Version, Kind: version.WithKind(r.Kind), Namespaced: r.Namespaced,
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
func compare(a, b kube.API) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Subresource, b.Subresource), cmp.Compare(a.Version, b.Version))
}

// with adds those of earlier that are not listed although their CRD or APIService is still there.
func (l *listing) with(earlier []kube.API, hasDefinition, hasService func(name string) bool) []kube.API {
	apis := slices.Clone(l.apis)
	for _, api := range earlier {
		if !l.resources.Has(kube.Resource{Group: api.Group, Name: api.Name}) && hasDefinition(api.Name+"."+api.Group) ||
			!l.versions.Has(schema.GroupVersion{Group: api.Group, Version: api.Version}) && hasService(api.Version+"."+api.Group) {
			apis = append(apis, api)
		}
	}
	slices.SortFunc(apis, compare)
	return apis
}
