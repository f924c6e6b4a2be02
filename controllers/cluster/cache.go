package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"dragnet/core/redact"
)

// Source is what one cache watches. Without a namespace, that is the whole cluster.
type Source struct {
	Resource  schema.GroupVersionResource
	Namespace string
	// LabelSelector and Name may narrow it.
	LabelSelector, Name string
	MetadataOnly        bool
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

// Cache holds the objects of one Source. It is safe for concurrent use.
type Cache struct {
	Source
	informer cache.SharedIndexInformer
	watchers atomic.Pointer[[]*Watcher]
	stop     context.CancelFunc
	stopped  <-chan struct{}
	// settled ends when the first list has arrived or failed.
	settled context.Context
	// forbidden lasts until a watch succeeds. Other failures leave a loaded cache in use.
	forbidden atomic.Bool
	// watching closes the gap between the first list and the answer to the first watch.
	watching atomic.Bool
}

func startCache(client *Client, source Source, first *Watcher) *Cache {
	ctx, stop := context.WithCancel(context.Background())
	settled, settle := context.WithCancel(ctx)
	c := &Cache{Source: source, stop: stop, stopped: ctx.Done(), settled: settled}
	c.watchers.Store(&[]*Watcher{first})
	c.informer = cache.NewSharedIndexInformerWithOptions(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// Version 0 would allow a list of any age, and what is missing from a list may get deleted.
			if options.ResourceVersion == "0" {
				options.ResourceVersion = ""
			}
			return Do(ctx, source.request(client, options, "PartialObjectMetadataList"), decodeList)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.Watch = true
			events, err := source.request(client, options, "PartialObjectMetadata").Watch(ctx)
			if err == nil {
				c.watchStarted(settle)
			}
			return events, err
		},
	}, &Object{}, cache.SharedIndexInformerOptions{
		ObjectDescription: source.Resource.Resource, Indexers: cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
	})
	// Neither call fails on an informer that has not started.
	_, _ = c.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: c.notify, UpdateFunc: func(_, after any) { c.notify(after) }, DeleteFunc: c.notify,
	})
	_ = c.informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if apierrors.IsForbidden(err) {
			c.forbidden.Store(true)
		}
		settle()
		c.notify(nil)
		cache.DefaultWatchErrorHandler(ctx, r, err)
	})
	go c.informer.RunWithContext(ctx)
	return c
}

func decodeList(data []byte) (*metav1.List, error) {
	// This fills in the kind, which the API server leaves out of the items.
	var items unstructured.UnstructuredList
	err := items.UnmarshalJSON(data)
	list := &metav1.List{ResourceVersion: items.GetResourceVersion(), Continue: items.GetContinue()}
	for _, item := range items.Items {
		text, encodeErr := item.MarshalJSON()
		object, decodeErr := Decode(text)
		list.Items, err = append(list.Items, runtime.RawExtension{Object: object}), cmp.Or(err, encodeErr, decodeErr)
	}
	return list, err
}

func (c *Cache) watchStarted(settle func()) {
	if c.forbidden.Swap(false) {
		c.notify(nil)
	}
	if c.watching.Swap(true) {
		return
	}
	go func() {
		select {
		case <-c.Loaded():
			settle()
			c.notify(nil)
		case <-c.stopped:
		}
	}()
}

func (c *Cache) notify(item any) {
	if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
		item = missed.Obj
	}
	object, _ := item.(*Object)
	for _, w := range *c.watchers.Load() {
		w.notify(object)
	}
}

// Loaded is closed once the cache is full.
func (c *Cache) Loaded() <-chan struct{} { return c.informer.HasSyncedChecker().Done() }

// Loading reports whether the first list has neither arrived nor failed.
func (c *Cache) Loading() bool { return c.settled.Err() == nil }

// Forbidden reports whether Dragnet lacks the right to fill the cache.
func (c *Cache) Forbidden() bool { return c.forbidden.Load() }

// Err returns why the cache must not be read, or nil.
func (c *Cache) Err() error {
	switch {
	case c.Forbidden():
		return redact.Public(fmt.Errorf("the service account of Dragnet may not list and watch %s", c.Resource.GroupResource()))
	case !c.watching.Load() || !c.informer.HasSynced():
		return redact.Public(fmt.Errorf("the cache of %s has not loaded", c.Resource.GroupResource()))
	}
	return nil
}

// Get returns an object, or nil.
func (c *Cache) Get(namespace, name string) *Object {
	item, found, _ := c.informer.GetStore().GetByKey(cache.NewObjectName(namespace, name).String())
	// A name with a slash in it must not pass for the key of an object in another namespace.
	if found && item.(*Object).Name == name {
		return item.(*Object)
	}
	return nil
}

// List returns the objects of a namespace or, without one, all. They are in no order.
func (c *Cache) List(namespace string) (objects []*Object) {
	var items []any
	if namespace == "" {
		items = c.informer.GetStore().List()
	} else {
		items, _ = c.informer.GetIndexer().ByIndex(cache.NamespaceIndex, namespace) // the index exists
	}
	for _, item := range items {
		objects = append(objects, item.(*Object))
	}
	return objects
}

// Events lets a controller follow the cache. Its objects have only a name and a version.
func (c *Cache) Events(h handler.EventHandler) source.Source {
	return &source.Informer{Informer: c.informer, Handler: h}
}
