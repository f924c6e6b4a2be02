package cluster

import (
	"context"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/rule"
)

// Registry runs one Cache for each Source that anyone watches, and stops it when the last Watcher lets go.
// It is safe for concurrent use.
type Registry struct {
	Client *Client
	log    logr.Logger

	mu     sync.RWMutex
	caches map[Source]*Cache
	turns  map[schema.GroupResource]*semaphore.Weighted
}

// parallelLists is how many caches of one resource load at once. An aggregated API that hangs thus holds up no other.
const parallelLists = 8

func newRegistry(client *Client, log logr.Logger) *Registry {
	return &Registry{Client: client, log: log, caches: map[Source]*Cache{}, turns: map[schema.GroupResource]*semaphore.Weighted{}}
}

// start needs r.mu.
func (r *Registry) start(source Source, first *Watcher) *Cache {
	ctx, stop := context.WithCancel(context.Background())
	c := &Cache{Source: source, stop: stop, loaded: make(chan struct{}), changed: make(chan struct{}), lookups: sets.New[*rule.Lookup]()}
	c.watchers.Store(&[]*Watcher{first})
	resource := source.Resource.GroupResource()
	if r.turns[resource] == nil {
		r.turns[resource] = semaphore.NewWeighted(parallelLists)
	}
	go (&listWatch{Cache: c, client: r.Client, log: r.log, turns: r.turns[resource]}).run(ctx)
	return c
}

// Cache returns the running cache of a source, or nil.
func (r *Registry) Cache(source Source) *Cache {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.caches[source]
}

// Watcher holds references to caches.
type Watcher struct {
	registry *Registry
	notify   func(*Object)
	sources  sets.Set[Source]
}

// NewWatcher returns a Watcher with no sources. It calls notify with each object that changes from the time of Watch
// on, and with nil when the Err of a cache may have changed. notify must not wait.
func (r *Registry) NewWatcher(notify func(*Object)) *Watcher {
	return &Watcher{registry: r, notify: notify}
}

// Watch replaces the sources. With none, it releases every cache.
func (w *Watcher) Watch(sources ...Source) {
	r, wanted := w.registry, sets.New(sources...)
	r.mu.Lock()
	defer r.mu.Unlock()
	for source := range wanted.Difference(w.sources) {
		if c := r.caches[source]; c != nil {
			c.watchers.Store(new(append(slices.Clip(*c.watchers.Load()), w)))
		} else {
			r.caches[source] = r.start(source, w)
		}
	}
	for source := range w.sources.Difference(wanted) {
		c := r.caches[source]
		others := slices.DeleteFunc(slices.Clone(*c.watchers.Load()), func(other *Watcher) bool { return other == w })
		c.watchers.Store(&others)
		if len(others) == 0 {
			c.stop()
			delete(r.caches, source)
		}
	}
	w.sources = wanted
}
