package cluster

import (
	"context"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Client reads the answers of the API server straight into Objects, at a fraction of the cost of a dynamic client.
type Client struct{ rest rest.Interface }

// NewClient drops the API server's warnings, which would be logged and may quote an object.
func NewClient(config *rest.Config, httpClient *http.Client) (*Client, error) {
	config = dynamic.ConfigFor(config)
	config.WarningHandlerWithContext, config.AcceptContentTypes = rest.NoWarnings{}, runtime.ContentTypeJSON
	direct, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	return &Client{direct}, err
}

// Request addresses a resource in a namespace, or without one in the whole cluster.
func (c *Client) Request(verb string, resource schema.GroupVersionResource, namespace string, options runtime.Object) *rest.Request {
	root := "/apis"
	if resource.Group == "" {
		root = "/api"
	}
	return c.rest.Verb(verb).Prefix(root, resource.Group, resource.Version).NamespaceIfScoped(namespace, namespace != "").
		Resource(resource.Resource).SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// Get returns an object, or a NotFound error.
func (c *Client) Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*Object, error) {
	return Do(ctx, c.Request(http.MethodGet, resource, namespace, &metav1.GetOptions{}).Name(name), Decode)
}

// Do sends a request, and decodes the JSON of its answer.
func Do[T any](ctx context.Context, request *rest.Request, decode func([]byte) (*T, error)) (*T, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	data, _ := result.Raw() // its error is the same, less the API server's message
	return decode(data)
}
