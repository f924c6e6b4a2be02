package watch

import (
	"context"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Client is a dynamic client that can also read answers straight into an Object, at a fraction of the cost.
type Client struct {
	dynamic.Interface
	rest rest.Interface
}

// NewClient drops the API server's warnings, which would be logged and may quote an object.
func NewClient(config *rest.Config, httpClient *http.Client) (*Client, error) {
	config = dynamic.ConfigFor(config)
	config.WarningHandlerWithContext, config.AcceptContentTypes = rest.NoWarnings{}, runtime.ContentTypeJSON
	plain, err := dynamic.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	config.NegotiatedSerializer = serializer{config.NegotiatedSerializer}
	direct, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	return &Client{plain, direct}, err
}

// Request addresses a resource in a namespace, or without one in the whole cluster.
func (c *Client) Request(verb string, resource schema.GroupVersionResource, namespace string, options runtime.Object) *rest.Request {
	root := "/apis"
	if resource.Group == "" {
		root = "/api"
	}
	return c.rest.Verb(verb).Prefix(root, resource.Group, resource.Version).NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource).
		SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// Do sends a request that is answered with one object.
func Do(ctx context.Context, request *rest.Request) (*Object, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	data, _ := result.Raw() // its error is the same, less the API server's message
	return Decode(data)
}

// serializer has a watch deliver *Object, and leaves a Status to the decoder within.
type serializer struct{ runtime.NegotiatedSerializer }

func (s serializer) DecoderToVersion(within runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return decoder{s.NegotiatedSerializer.DecoderToVersion(within, version)}
}

type decoder struct{ within runtime.Decoder }

func (d decoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if object, err := Decode(data); err == nil && into == nil && object.ResourceVersion != "" {
		return object, defaults, nil
	}
	return d.within.Decode(data, defaults, into)
}
