package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/go-faster/jx"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

const (
	// DefaultPageSize is kubectl's.
	DefaultPageSize = 500
	// A list begins with firstPage objects, and then takes as many as fit in pageBytes, so that large
	// ones, such as Helm's Secrets, take no more memory than small ones.
	firstPage = 50
	pageBytes = 4 << 20
	// requestTimeout is a little over the API server's own.
	requestTimeout = 70 * time.Second
)

// Client reads a cluster. It can send nothing but GETs.
type Client struct {
	api       *cluster.Client
	discovery *discovery.DiscoveryClient
	pageSize  int
}

// NewClient returns a client that asks for at most pageSize objects at a time.
func NewClient(config *rest.Config, pageSize int) (*Client, error) {
	config = rest.CopyConfig(config)
	config.Timeout, config.WarningHandler = requestTimeout, rest.NoWarnings{}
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

// page is one answer to a list request.
type page struct {
	items [][]byte
	// next is the continue token, and remaining the API server's estimate of what it leads to.
	next      string
	remaining int
}

// pages calls visit for each page in turn.
func (c *Client) pages(ctx context.Context, from source, visit func(page) error) error {
	limit, token, itemSize := min(firstPage, c.pageSize), "", 0
	for {
		body, err := c.read(ctx, from, limit, token, limit*itemSize)
		// The version at which the list began has been compacted. The refusal has a token that goes on
		// from the same object at the present version.
		if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(err) {
			if fresh := status.ErrStatus.Continue; fresh != "" && fresh != token {
				token = fresh
				continue
			}
		}
		if err != nil {
			return err
		}
		p, err := split(body)
		if err != nil {
			return fmt.Errorf("the answer is not a list: %w", err)
		}
		if err := visit(p); err != nil || p.next == "" {
			return err
		}
		token = p.next
		if len(p.items) > 0 {
			itemSize = len(body) / len(p.items)
			limit = max(1, min(c.pageSize, pageBytes/itemSize))
		}
	}
}

// read takes in a whole answer, so that a slow reader of the report holds no request open.
func (c *Client) read(ctx context.Context, from source, limit int, token string, expected int) ([]byte, error) {
	options := &metav1.ListOptions{Limit: int64(limit), Continue: token}
	stream, err := c.api.Request(http.MethodGet, from.GroupVersionResource(), from.namespace, options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }()
	body := bytes.NewBuffer(make([]byte, 0, expected+expected/8))
	_, err = io.Copy(body, stream)
	return body.Bytes(), err
}

func split(body []byte) (p page, err error) {
	hasItems := false
	err = jx.DecodeBytes(body).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "metadata":
			return d.ObjBytes(p.readMetadata)
		case "items":
			hasItems = true
			if d.Next() == jx.Array {
				return d.Arr(func(d *jx.Decoder) error {
					item, err := d.Raw()
					p.items = append(p.items, item)
					return err
				})
			}
		}
		return d.Skip()
	})
	if err == nil && !hasItems {
		err = errors.New("it has no items")
	}
	return p, err
}

func (p *page) readMetadata(d *jx.Decoder, key []byte) (err error) {
	switch string(key) {
	case "continue":
		p.next, err = d.Str()
	case "remainingItemCount":
		p.remaining, err = d.Int()
	default:
		err = d.Skip()
	}
	return err
}

// typed adds the apiVersion and kind that the API server leaves out of the items of a list.
func (s source) typed(item *doc.Value) *doc.Value {
	apiVersion, kind := s.Kind.ToAPIVersionAndKind()
	head := []doc.Member{{Key: "kind", Value: doc.NewString(kind)}, {Key: "apiVersion", Value: doc.NewString(apiVersion)}}
	return doc.NewObject(slices.Concat(head, item.Members())...)
}
