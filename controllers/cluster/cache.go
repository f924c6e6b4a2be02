package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"dragnet/core/redact"
	"dragnet/core/rule"
)

// Source is what one cache watches. Without a namespace, that is the whole cluster.
type Source struct {
	Resource  schema.GroupVersionResource
	Namespace string
	// LabelSelector and Name may narrow it.
	LabelSelector, Name string
	MetadataOnly        bool
	// forLookups keeps only what the lookups of the cache read.
	forLookups bool
}

// request returns a list or a watch. metadataKind is the kind of its answers for MetadataOnly.
func (s Source) request(client *Client, options metav1.ListOptions, metadataKind string) *rest.Request {
	options.LabelSelector = s.LabelSelector
	if s.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, s.Name).String()
	}
	request := client.Request(http.MethodGet, s.Resource, s.Namespace, &options)
	if s.MetadataOnly {
		request.SetHeader("Accept", "application/json;g=meta.k8s.io;v=v1;as="+metadataKind)
	}
	return request
}

// Cache holds the objects of one Source; listwatch.go fills it. It is safe for concurrent use.
type Cache struct {
	Source
	watchers atomic.Pointer[[]*Watcher]
	stop     context.CancelFunc
	loaded   chan struct{}

	mu       sync.RWMutex
	contents contents
	// watching closes the gap between the first list and the answer to the first watch.
	watching bool
	// failure lasts until a watch succeeds. Unless it is Forbidden, it leaves a loaded cache in use.
	failure error
	// changed is closed, and replaced, when the state may be another.
	changed  chan struct{}
	handlers []func(before, after *Object)

	lookups sets.Set[*rule.Lookup]
	// planned is the projection of the latest list, and relist ends its watch.
	planned *projection
	relist  context.CancelFunc
}

// state says whether a cache can be read.
type state uint8

const (
	loading state = iota
	// failing may pass by itself. refused takes an administrator, and is the same for every replica.
	failing
	refused
	readable
)

// stateFor needs c.mu. lookup may be nil.
func (c *Cache) stateFor(lookup *rule.Lookup) state {
	switch err := c.failure; {
	case apierrors.IsForbidden(err):
		return refused
	case c.watching && c.contents.projection.answers(lookup):
		return readable
	case apierrors.IsNotFound(err), apierrors.IsMethodNotSupported(err), apierrors.IsBadRequest(err):
		return refused
	case err != nil:
		return failing
	}
	return loading
}

// errFor needs c.mu. lookup may be nil.
func (c *Cache) errFor(lookup *rule.Lookup) error {
	switch {
	case c.stateFor(lookup) == readable:
		return nil
	case apierrors.IsForbidden(c.failure):
		return redact.Public(fmt.Errorf("the service account of Dragnet may not list and watch %s", c.Resource.GroupResource()))
	}
	return redact.Public(fmt.Errorf("the cache of %s has not loaded", c.Resource.GroupResource()))
}

// await waits until the cache is in that state for a lookup, or a later one. It reports false if ctx ends first.
func (c *Cache) await(ctx context.Context, lookup *rule.Lookup, least state) bool {
	for {
		c.mu.RLock()
		done, changed := c.stateFor(lookup) >= least || !c.lookups.Has(lookup), c.changed
		c.mu.RUnlock()
		if done {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// wake needs c.mu.
func (c *Cache) wake() {
	close(c.changed)
	c.changed = make(chan struct{})
}

// Loaded is closed once the cache is full.
func (c *Cache) Loaded() <-chan struct{} { return c.loaded }

// Loading reports whether the first list has neither arrived nor failed.
func (c *Cache) Loading() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.stateFor(nil) == loading
}

// Forbidden reports whether Dragnet lacks the right to fill the cache.
func (c *Cache) Forbidden() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return apierrors.IsForbidden(c.failure)
}

// Err returns why the cache must not be read, or nil.
func (c *Cache) Err() error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.errFor(nil)
}

// Get returns an object, or nil.
func (c *Cache) Get(namespace, name string) *Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.contents.objects[namespace][name]
}

// List returns the objects of a namespace or, without one, all. They are in no order.
func (c *Cache) List(namespace string) []*Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.contents.list(namespace)
}

func (c *Cache) mayHave(name string) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.contents.objects == nil || c.contents.objects[""][name] != nil
}

// Events lets a controller follow the changes from its start on. Its objects have only a name and a version.
func (c *Cache) Events(h handler.EventHandler) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.handlers = append(slices.Clip(c.handlers), func(before, after *Object) {
			switch {
			case before == nil:
				h.Create(ctx, event.TypedCreateEvent[client.Object]{Object: after}, queue)
			case after == nil:
				h.Delete(ctx, event.TypedDeleteEvent[client.Object]{Object: before}, queue)
			default:
				h.Update(ctx, event.TypedUpdateEvent[client.Object]{ObjectOld: before, ObjectNew: after}, queue)
			}
		})
		return nil
	})
}
