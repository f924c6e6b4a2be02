package scan

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

// DefaultPageSize is kubectl's.
const DefaultPageSize = cluster.DefaultPageSize

// Client reads a cluster. It can send nothing but GETs.
type Client struct {
	api       *cluster.Client
	discovery *discovery.DiscoveryClient
	pageSize  int
}

// NewClient returns a client that asks for at most pageSize objects at a time.
func NewClient(config *rest.Config, pageSize int) (*Client, error) {
	config = rest.CopyConfig(config)
	config.Timeout, config.WarningHandler = cluster.RequestTimeout, rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	api, err := cluster.NewClient(config, httpClient)
	kinds, discoveryErr := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	return &Client{api, kinds, pageSize}, errors.Join(err, discoveryErr)
}

// source is the objects of a resource in one namespace or, without one, in the whole cluster.
type source struct {
	kube.API
	namespace string
}

func (s source) String() string {
	if s.namespace == "" {
		return s.Resource.String()
	}
	return s.Resource.String() + " in " + s.namespace
}

func (s source) listed() cluster.Source {
	return cluster.Source{Resource: s.GroupVersionResource(), Namespace: s.namespace}
}

func (s source) gap(what string, err error) Gap {
	return Gap{What: what, Reason: err.Error(), Source: s.listed(), Forbidden: apierrors.IsForbidden(err)}
}

// pages calls visit for each page in turn.
func (c *Client) pages(ctx context.Context, from source, visit func(cluster.Page) error) error {
	return c.api.Pages(ctx, from.listed(), c.pageSize, visit)
}

// typed adds the apiVersion and kind that the API server leaves out of the items of a list.
func (s source) typed(item *doc.Value) *doc.Value {
	apiVersion, kind := s.Kind.ToAPIVersionAndKind()
	return cluster.WithType(item, metav1.TypeMeta{APIVersion: apiVersion, Kind: kind})
}
