package refs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"dragnet/api/v1beta1"
	"dragnet/controllers/singleton"
	"dragnet/core/doc"
	"dragnet/core/rule"
)

// origin is what one cache watches. Without a namespace, that is the whole cluster.
type origin struct {
	resource   schema.GroupVersionResource
	namespaced bool
	namespace  string
}

// lookupCache holds the objects of one origin.
type lookupCache struct {
	origin
	informer cache.SharedIndexInformer
	stop     context.CancelFunc
	// settled ends when the first list has arrived or failed.
	settled context.Context
	// forbidden lasts until a watch succeeds. Other failures leave a loaded cache in use.
	forbidden atomic.Bool
	// watching closes the gap between the first list and the answer to the first watch.
	watching atomic.Bool
}

func startLookupCache(client dynamic.Interface, from origin, changed singleton.Signal) *lookupCache {
	ctx, stop := context.WithCancel(context.Background())
	settled, settle := context.WithCancel(ctx)
	c := &lookupCache{origin: from, stop: stop, settled: settled}
	onLoad := sync.OnceFunc(func() {
		go func() {
			select {
			case <-c.informer.HasSyncedChecker().Done():
				settle()
				changed.Send()
			case <-ctx.Done():
			}
		}()
	})
	c.informer = newInformer(client.Resource(from.resource).Namespace(from.namespace), from.resource.Resource, func(err error) {
		if err == nil {
			c.watching.Store(true)
			if c.forbidden.Swap(false) {
				changed.Send()
			}
			onLoad()
		}
	})
	// Neither call fails on an informer that has not started.
	_ = c.informer.AddIndexers(cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	_ = c.informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if apierrors.IsForbidden(err) && !c.forbidden.Swap(true) {
			changed.Send()
		}
		settle()
		cache.DefaultWatchErrorHandler(ctx, r, err)
	})
	go c.informer.RunWithContext(ctx)
	return c
}

func (c *lookupCache) loading() bool { return c.settled.Err() == nil }

func (c *lookupCache) obstacle() error {
	switch {
	case c.forbidden.Load():
		return fmt.Errorf("the service account of Dragnet may not list and watch %s", c.resource.GroupResource())
	case !c.watching.Load() || !c.informer.HasSynced():
		return fmt.Errorf("the cache of %s has not loaded", c.resource.GroupResource())
	}
	return nil
}

// grant returns the RBAC that the cache needs.
func (c *lookupCache) grant() string {
	return fmt.Sprintf(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: %q
  labels: {%s: "true"}
rules:
  - {apiGroups: [%q], resources: [%q], verbs: [list, watch]}
`, "dragnet-read-"+c.resource.GroupResource().String(), v1beta1.AggregateLabel, c.resource.Group, c.resource.Resource)
}

func (c *lookupCache) find(ctx context.Context, q rule.Query) (*doc.Value, error) {
	if c.loading() {
		ctx, cancel := context.WithTimeout(ctx, liveReadTimeout)
		defer cancel()
		select {
		case <-c.settled.Done():
		case <-ctx.Done():
		}
	}
	if err := c.obstacle(); err != nil {
		return nil, err
	}
	if !c.namespaced {
		q.Namespace = ""
	}
	objects := c.informer.GetIndexer()
	if q.Name != "" {
		// A name with a slash in it must not pass for the key of an object in another namespace.
		if item, found, _ := objects.GetByKey(cache.NewObjectName(q.Namespace, q.Name).String()); found && item.(*parsed).Name == q.Name {
			return item.(*parsed).value, nil
		}
		return nil, nil
	}
	if q.Namespace == "" {
		return selected(objects.List(), q), nil
	}
	items, err := objects.ByIndex(cache.NamespaceIndex, q.Namespace)
	return selected(items, q), err
}

func selected(items []any, q rule.Query) *doc.Value {
	var matches []*parsed
	for _, item := range items {
		if p := item.(*parsed); q.Selector.Matches(rule.Labels{Object: p.value}) {
			matches = append(matches, p)
		}
	}
	slices.SortFunc(matches, func(a, b *parsed) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	values := make([]*doc.Value, len(matches))
	for i, p := range matches {
		values[i] = p.value
	}
	return doc.NewList(values...)
}
