package scan

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

// Get reads an object whose type is written as for kubectl, such as deploy or deployments.apps. For a cluster-scoped type it
// ignores namespace.
func (c *Client) Get(ctx context.Context, typeName, namespace, name string) (*doc.Value, kube.Resource, error) {
	mapping, err := c.mappingOf(typeName)
	if meta.IsNoMatchError(err) {
		err = fmt.Errorf("the cluster has no type %q, and there is no file %s/%s", typeName, typeName, name)
	}
	if err != nil {
		return nil, kube.Resource{}, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	object, err := cluster.Do(ctx, c.api.Request(http.MethodGet, mapping.Resource, namespace, &metav1.GetOptions{}).Name(name), doc.Parse)
	return object, kube.Resource{Group: mapping.Resource.Group, Name: mapping.Resource.Resource}, err
}

func (c *Client) mappingOf(typeName string) (*meta.RESTMapping, error) {
	served := memory.NewMemCacheClient(c.discovery)
	mapper := restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(served), served, nil)
	kind, err := mapper.KindFor(schema.ParseGroupResource(strings.ToLower(typeName)).WithVersion(""))
	if err != nil {
		return nil, err
	}
	return mapper.RESTMapping(kind.GroupKind(), kind.Version)
}
