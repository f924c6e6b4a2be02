package cluster

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/core/doc"
	"dragnet/core/kube"
	types "dragnet/core/kube/schema"
	"dragnet/core/redact"
)

// Definitions reads CustomResourceDefinitions when they are first needed. All of them can take hundreds of MiB, so they are
// not watched. It is safe for concurrent use.
type Definitions struct {
	Client *Client
	// Version returns the resource version of a CRD, or "" if there is none. If it is nil, each is read once.
	Version func(name string) string
	reading singleflight.Group
	known   sync.Map // by name, of definitionsAt
}

type definitionsAt struct {
	resourceVersion string
	byVersion       map[string]types.Definition
}

// Of implements kube.DefinitionSource. While a changed CRD cannot be read, it returns the earlier one.
func (d *Definitions) Of(api kube.API) (map[string]types.Definition, error) {
	name, wanted := api.Parent().String(), "any"
	if d.Version != nil {
		wanted = d.Version(name)
	}
	if wanted == "" {
		d.known.Delete(name)
		return nil, nil
	}
	entry, _ := d.known.Load(name)
	earlier, _ := entry.(definitionsAt)
	if earlier.resourceVersion == wanted {
		return earlier.byVersion, nil
	}
	_, err, _ := d.reading.Do(name, func() (any, error) { return nil, d.read(strings.Clone(name), wanted) })
	if entry, found := d.known.Load(name); found {
		return entry.(definitionsAt).byVersion, nil
	}
	return nil, redact.Public(fmt.Errorf("the CustomResourceDefinition %s cannot be read: %w", name, err))
}

func (d *Definitions) read(name, resourceVersion string) error {
	ctx, cancel := context.WithTimeout(context.Background(), liveReadTimeout)
	defer cancel()
	crd, err := d.Client.CRD(ctx, name)
	if err == nil {
		d.known.Store(name, definitionsAt{resourceVersion, types.Definitions(crd)})
	}
	return err
}

// crdVersion cannot tell that a CRD is missing before all have loaded.
func (c *Cluster) crdVersion(name string) string {
	if crd := c.crds.Get("", name); crd != nil {
		return crd.ResourceVersion
	}
	if c.crds.mayHave(name) {
		return "unknown"
	}
	return ""
}

// CRD returns a CustomResourceDefinition, or nil. It lists by name, as Dragnet has no right to get.
func (c *Client) CRD(ctx context.Context, name string) (*doc.Value, error) {
	source := Source{Resource: kube.API{Resource: kube.CRDs, Version: "v1"}.GroupVersionResource(), Name: name}
	list, err := Do(ctx, source.request(c, metav1.ListOptions{}, ""), doc.Parse)
	return list.Get("items").At(0), err
}
