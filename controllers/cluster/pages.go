package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-faster/jx"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/core/doc"
)

const (
	// DefaultPageSize is kubectl's.
	DefaultPageSize = 500
	// A list begins with firstPage objects, and then takes as many as fit in pageBytes, so that large
	// ones, such as Helm's Secrets, take no more memory than small ones.
	firstPage = 50
	pageBytes = 4 << 20
	// RequestTimeout is a little over the API server's own.
	RequestTimeout = 70 * time.Second
)

// Page is one answer to a list request.
type Page struct {
	Items [][]byte
	// Remaining is the API server's estimate of the objects that are still to come.
	Remaining int

	itemType                       metav1.TypeMeta
	resourceVersion, continueToken string
}

// Pages lists a source, at most pageSize objects at a time, and calls visit for each page in turn.
func (c *Client) Pages(ctx context.Context, from Source, pageSize int, visit func(Page) error) error {
	limit, token, itemSize := min(firstPage, pageSize), "", 0
	for {
		// With no resource version, the list is up to date. What is missing from it may get deleted.
		body, err := c.readPage(ctx, from, metav1.ListOptions{Limit: int64(limit), Continue: token}, limit*itemSize)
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
		p, err := splitPage(body)
		if err != nil {
			return fmt.Errorf("the answer is not a list: %w", err)
		}
		if err := visit(p); err != nil || p.continueToken == "" {
			return err
		}
		token = p.continueToken
		if len(p.Items) > 0 {
			itemSize = len(body) / len(p.Items)
			limit = max(1, min(pageSize, pageBytes/itemSize))
		}
	}
}

// readPage takes in a whole answer, so that a slow visitor holds no request open.
func (c *Client) readPage(ctx context.Context, from Source, options metav1.ListOptions, expected int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	stream, err := from.request(c, options, "PartialObjectMetadataList").Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }()
	body := bytes.NewBuffer(make([]byte, 0, expected+expected/8))
	_, err = io.Copy(body, stream)
	return body.Bytes(), err
}

func splitPage(body []byte) (p Page, err error) {
	hasItems := false
	err = jx.DecodeBytes(body).ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		switch string(key) {
		case "apiVersion":
			p.itemType.APIVersion, err = d.Str()
		case "kind":
			p.itemType.Kind, err = d.Str()
			p.itemType.Kind = strings.TrimSuffix(p.itemType.Kind, "List")
		case "metadata":
			err = d.ObjBytes(p.readMetadata)
		case "items":
			hasItems, err = true, p.readItems(d)
		default:
			err = d.Skip()
		}
		return err
	})
	if err == nil && !hasItems {
		err = errors.New("it has no items")
	}
	return p, err
}

func (p *Page) readItems(d *jx.Decoder) error {
	if d.Next() != jx.Array {
		return d.Skip()
	}
	return d.Arr(func(d *jx.Decoder) error {
		item, err := d.Raw()
		p.Items = append(p.Items, item)
		return err
	})
}

func (p *Page) readMetadata(d *jx.Decoder, key []byte) (err error) {
	switch string(key) {
	case "resourceVersion":
		p.resourceVersion, err = d.Str()
	case "continue":
		p.continueToken, err = d.Str()
	case "remainingItemCount":
		p.Remaining, err = d.Int()
	default:
		err = d.Skip()
	}
	return err
}

// WithType adds the apiVersion and kind that the API server leaves out of the items of a list.
func WithType(item *doc.Value, t metav1.TypeMeta) *doc.Value {
	if item.Get("kind") != nil || t.Kind == "" {
		return item
	}
	head := []doc.Member{{Key: "kind", Value: doc.NewString(t.Kind)}, {Key: "apiVersion", Value: doc.NewString(t.APIVersion)}}
	return doc.NewObject(slices.Concat(head, item.Members())...)
}
