package watch

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"dragnet/api/v1beta1"
)

// Origin is what one cache watches. Without a namespace, that is the whole cluster.
type Origin struct {
	Resource  schema.GroupVersionResource
	Namespace string
	// Selector, a label selector, and Name may narrow it.
	Selector, Name string
}

// Cache holds the objects of one origin. It is safe for concurrent use.
type Cache struct {
	Origin
	// Stop ends the watch.
	Stop context.CancelFunc

	informer cache.SharedIndexInformer
	// settled ends when the first list has arrived or failed.
	settled context.Context
	// forbidden lasts until a watch succeeds. Other failures leave a loaded cache in use.
	forbidden atomic.Bool
	// watching closes the gap between the first list and the answer to the first watch.
	watching atomic.Bool
}

// Start calls notify with each object that changes, and with nil when Obstacle may have another answer.
func Start(client *Client, from Origin, notify func(*Object)) *Cache {
	ctx, stop := context.WithCancel(context.Background())
	settled, settle := context.WithCancel(ctx)
	c := &Cache{Origin: from, Stop: stop, settled: settled}
	awaitList := func() {
		select {
		case <-c.informer.HasSyncedChecker().Done():
			settle()
			notify(nil)
		case <-ctx.Done():
		}
	}
	c.informer = NewInformer(client, from, func(err error) {
		if err != nil {
			return
		}
		if c.forbidden.Swap(false) {
			notify(nil)
		}
		if !c.watching.Swap(true) {
			go awaitList()
		}
	})
	// Neither call fails on an informer that has not started.
	_, _ = c.informer.AddEventHandler(OnChange(notify))
	_ = c.informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if apierrors.IsForbidden(err) {
			c.forbidden.Store(true)
		}
		settle()
		notify(nil)
		cache.DefaultWatchErrorHandler(ctx, r, err)
	})
	go c.informer.RunWithContext(ctx)
	return c
}

// Settled is closed when the first list has arrived or failed.
func (c *Cache) Settled() <-chan struct{} { return c.settled.Done() }

// Loading reports whether Settled is still open.
func (c *Cache) Loading() bool { return c.settled.Err() == nil }

// Forbidden reports whether Dragnet lacks the right to fill the cache.
func (c *Cache) Forbidden() bool { return c.forbidden.Load() }

// Obstacle returns why the cache must not be read, or nil.
func (c *Cache) Obstacle() error {
	switch {
	case c.Forbidden():
		return fmt.Errorf("the service account of Dragnet may not list and watch %s", c.Resource.GroupResource())
	case !c.watching.Load() || !c.informer.HasSynced():
		return fmt.Errorf("the cache of %s has not loaded", c.Resource.GroupResource())
	}
	return nil
}

// Get returns an object, or nil.
func (c *Cache) Get(namespace, name string) *Object {
	// A name with a slash in it must not pass for the key of an object in another namespace.
	if item, found, _ := c.informer.GetStore().GetByKey(cache.NewObjectName(namespace, name).String()); found && item.(*Object).Name == name {
		return item.(*Object)
	}
	return nil
}

// List returns the objects of a namespace or, without one, all. They are in no order.
func (c *Cache) List(namespace string) []*Object {
	var objects []*Object
	add := func(items []any, _ error) { // the index exists
		for _, item := range items {
			objects = append(objects, item.(*Object))
		}
	}
	if indexer := c.informer.GetIndexer(); namespace == "" {
		add(indexer.List(), nil)
	} else {
		add(indexer.ByIndex(cache.NamespaceIndex, namespace))
	}
	return objects
}

// Grant tells an administrator how to give Dragnet rights on a resource. purpose goes into the role's name.
func Grant(purpose string, resource schema.GroupResource, verbs ...string) string {
	return fmt.Sprintf(`An administrator can allow it with:
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: %q
  labels: {%s: "true"}
rules:
  - {apiGroups: [%q], resources: [%q], verbs: [%s]}
`, "dragnet-"+purpose+"-"+resource.String(), v1beta1.AggregateLabel, resource.Group, resource.Resource, strings.Join(verbs, ", "))
}
