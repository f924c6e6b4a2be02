package cluster

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Registry runs one Cache for each Source that anyone watches, and stops it when the last Watcher lets go.
// It is safe for concurrent use.
type Registry struct {
	Client *Client

	mu     sync.RWMutex
	caches map[Source]*Cache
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
			r.caches[source] = startCache(r.Client, source, w)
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
