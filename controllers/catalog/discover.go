package catalog

import (
	"context"
	"errors"
	"slices"

	"dragnet/core/kube"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// discover returns the resources of each version, and the versions whose aggregated API is down.
func discover(ctx context.Context, client *discovery.DiscoveryClient) (map[schema.GroupVersion]*metav1.APIResourceList, map[schema.GroupVersion]error, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	_, lists, down, err := client.GroupsAndMaybeResourcesWithContext(ctx)
	if err == nil && len(lists) == 0 {
		err = errors.New("it has no aggregated discovery, which came with Kubernetes 1.30")
	}
	return lists, down, err
}

// Listable reads discovery once. It returns what can be listed, in the order of Catalog.APIs, and the
// group versions of which nothing is known because their aggregated API is down.
func Listable(ctx context.Context, client *discovery.DiscoveryClient) (apis []kube.API, down []string, err error) {
	lists, failed, err := discover(ctx, client)
	for _, list := range lists {
		list.APIResources = slices.DeleteFunc(list.APIResources, func(r metav1.APIResource) bool { return !slices.Contains(r.Verbs, "list") })
	}
	for version := range failed {
		down = append(down, version.String())
	}
	slices.Sort(down)
	return newListing(lists).apis, down, err
}
