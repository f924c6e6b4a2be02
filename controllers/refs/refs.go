// Package refs gives the engine the cluster's Namespaces and Nodes, from watch caches that hold them
// ready to be read.
package refs

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
)

// Cluster implements engine.Cluster. It runs on every replica, and is safe for concurrent use.
type Cluster struct{ namespaces, nodes *watched }

// New adds the caches to mgr.
func New(mgr manager.Manager) (*Cluster, error) {
	client, err := watch.NewClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	c := &Cluster{namespaces: newWatched(client, "namespaces"), nodes: newWatched(client, "nodes")}
	return c, errors.Join(mgr.Add(c.namespaces), mgr.Add(c.nodes))
}

// Namespace returns nil, nil if there is none of that name.
func (c *Cluster) Namespace(ctx context.Context, name string) (*doc.Value, error) {
	return c.namespaces.get(ctx, name)
}

// Node returns nil, nil if there is none of that name.
func (c *Cluster) Node(ctx context.Context, name string) (*doc.Value, error) {
	return c.nodes.get(ctx, name)
}

// LiveNamespace is Namespace from the API server alone.
func (c *Cluster) LiveNamespace(ctx context.Context, name string) (*doc.Value, error) {
	return c.namespaces.readLive(ctx, name)
}

// Loaded reports whether both caches are full.
func (c *Cluster) Loaded() bool {
	return c.namespaces.informer.HasSynced() && c.nodes.informer.HasSynced()
}

// KnownNamespace is Namespace from the cache alone. It never waits.
func (c *Cluster) KnownNamespace(name string) *doc.Value { return c.namespaces.cached(name) }

// NamespaceNames returns the names in the cache, in no order.
func (c *Cluster) NamespaceNames() []string { return c.namespaces.informer.GetStore().ListKeys() }

// OptedOut never waits. A Namespace too new for the cache is left out by the registration's selector.
func (c *Cluster) OptedOut(namespace string) bool {
	return guard.OptedOut(c.KnownNamespace(namespace))
}

// NamespacesLoaded is closed once the cache of Namespaces is full.
func (c *Cluster) NamespacesLoaded() <-chan struct{} { return c.namespaces.loaded() }

// NodesLoaded is closed once the cache of Nodes is full.
func (c *Cluster) NodesLoaded() <-chan struct{} { return c.nodes.loaded() }

// Observe has notify called with each Namespace and Node that changes.
func (c *Cluster) Observe(notify func(*watch.Object)) error {
	_, err := c.namespaces.informer.AddEventHandler(watch.OnChange(notify))
	_, nodesErr := c.nodes.informer.AddEventHandler(watch.OnChange(notify))
	return errors.Join(err, nodesErr)
}

// NamespaceEvents lets a controller follow the cache. Its objects have only a name and a version.
func (c *Cluster) NamespaceEvents(h handler.EventHandler) source.Source {
	return &source.Informer{Informer: c.namespaces.informer, Handler: h}
}
