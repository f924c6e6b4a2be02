package scan

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/version"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

// ListKinds returns every object of the kinds that are wanted, and all kinds that the cluster serves.
func (c *Client) ListKinds(ctx context.Context, wanted func(group, kind string) bool) (objects []*doc.Value, _ *kube.Kinds, _ error) {
	served, err := cluster.Discover(ctx, c.discovery)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the API server's discovery: %w", err)
	}
	kinds := kube.NewKinds(served.APIs("list"))
	for _, api := range kinds.All() {
		if api.Subresource != "" || !wanted(api.Group, api.Kind.Kind) || api != mostMature(kinds.Versions(api.Kind.GroupKind())) {
			continue
		}
		from := source{API: api}
		err := c.pages(ctx, from, func(p cluster.Page) error {
			for _, item := range p.Items {
				object, err := doc.Parse(item)
				if err != nil {
					return err
				}
				objects = append(objects, from.typed(object))
			}
			return nil
		})
		if err != nil {
			return nil, nil, fmt.Errorf("cannot list %s: %w", from, err)
		}
	}
	return objects, kinds, nil
}

func mostMature(versions []kube.API) kube.API {
	return slices.MaxFunc(versions, func(a, b kube.API) int { return version.CompareKubeAwareVersionStrings(a.Version, b.Version) })
}
