package refs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/api/v1beta1"
	"dragnet/controllers/catalog"
	"dragnet/controllers/singleton"
	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// catalogInterval is how soon a kind is watched once the cluster serves it.
	catalogInterval = 250 * time.Millisecond
	// settleAtMost keeps one rule's lookup from holding up the start of a replica.
	settleAtMost = 20 * time.Second
)

// Lookups answers spec.refs from caches, which run on every replica for as long as a rule needs them.
type Lookups struct {
	// Changed is sent when Obstacle may have another answer.
	Changed singleton.Signal

	client          *watch.Client
	catalog         *catalog.Catalog
	systemNamespace string
	observer        func(*watch.Object)

	mu     sync.RWMutex
	users  map[client.ObjectKey][]target
	wanted map[target]int
	apis   []kube.API
	kinds  *kube.Kinds
	// caches has an entry for each wanted target that is served. Those of a cluster-scoped kind share one.
	caches map[target]lookupCache
}

// target is a kind in one namespace, or in all.
type target struct {
	kind      schema.GroupVersionKind
	namespace string
}

// NewLookups adds a Lookups to mgr.
func NewLookups(mgr manager.Manager, served *catalog.Catalog, rules *store.Store) (*Lookups, error) {
	c, err := watch.NewClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	l := &Lookups{
		Changed: singleton.NewSignal(), client: c, catalog: served, systemNamespace: rules.Snapshot().SystemNamespace(),
		users: map[client.ObjectKey][]target{}, wanted: map[target]int{},
	}
	return l, mgr.Add(l)
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Lookups) NeedLeaderElection() bool { return false }

// Start follows the kinds that come and go. The caches outlive it, for the requests that are still answered.
func (l *Lookups) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(context.Context) { l.followCatalog() }, catalogInterval)
	return nil
}

// followCatalog reports whether every cache has loaded or failed.
func (l *Lookups) followCatalog() (settled bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.wanted) == 0 {
		return true
	}
	if !slices.Equal(l.apis, l.catalog.APIs(l.apis)) {
		l.arrange()
	}
	return l.apis != nil && !slices.ContainsFunc(slices.Collect(maps.Values(l.caches)), lookupCache.Loading)
}

// Settle waits until every cache has loaded or failed, but not for long.
func (l *Lookups) Settle(ctx context.Context) {
	_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, settleAtMost, true, func(context.Context) (bool, error) {
		return l.followCatalog(), nil
	})
}

func (l *Lookups) targetOf(lookup *rule.Lookup) target {
	return target{lookup.Kind, lookup.Within}
}

// Swap gives a rule the lookups of r, which is nil if the rule is to go. It calls publish while the caches
// of both versions run. Calls for one key must not overlap.
func (l *Lookups) Swap(key client.ObjectKey, r *rule.Rule, publish func()) {
	var targets []target
	for i := 0; r != nil && i < len(r.Lookups); i++ {
		targets = append(targets, l.targetOf(&r.Lookups[i]))
	}
	l.mu.Lock()
	before := l.users[key]
	if delete(l.users, key); targets != nil {
		l.users[key] = targets
	}
	l.count(targets, 1)
	l.mu.Unlock()

	publish()

	l.mu.Lock()
	defer l.mu.Unlock()
	l.count(before, -1)
}

func (l *Lookups) count(targets []target, by int) {
	size := len(l.wanted)
	for _, t := range targets {
		if l.wanted[t] += by; l.wanted[t] == 0 {
			delete(l.wanted, t)
		}
	}
	if len(l.wanted) != size {
		l.arrange()
	}
}

// Users returns the rules that have lookups.
func (l *Lookups) Users() []client.ObjectKey {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Collect(maps.Keys(l.users))
}

// Observe has notify called with each object that changes in a cache, and with nil when Obstacle may have
// another answer. It must be called before the manager starts, and only once.
func (l *Lookups) Observe(notify func(*watch.Object)) { l.observer = notify }

func (l *Lookups) notify(object *watch.Object) {
	if object == nil {
		l.Changed.Send()
	}
	if l.observer != nil {
		l.observer(object)
	}
}

// arrange starts the caches that are missing, and stops those that are no longer wanted.
func (l *Lookups) arrange() {
	l.apis = l.catalog.APIs(l.apis)
	l.kinds = kube.NewKinds(l.apis)
	running := map[watch.Origin]*watch.Cache{}
	for _, c := range l.caches {
		running[c.Origin] = c.Cache
	}
	kept := sets.New[watch.Origin]()
	l.caches = map[target]lookupCache{}
	for t := range l.wanted {
		api, served := catalog.OfKind(l.apis, t.kind)
		if !served {
			continue
		}
		from := watch.Origin{Resource: api.GroupVersionResource()}
		if api.Namespaced {
			from.Namespace = t.namespace
		}
		if running[from] == nil {
			running[from] = watch.Start(l.client, from, l.notify)
		}
		l.caches[t] = lookupCache{running[from], api.Namespaced}
		kept.Insert(from)
	}
	for from, c := range running {
		if !kept.Has(from) {
			c.Stop()
		}
	}
	l.Changed.Send()
}

func (l *Lookups) cacheOf(lookup *rule.Lookup) (lookupCache, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	c, served := l.caches[l.targetOf(lookup)]
	if !served {
		return c, fmt.Errorf("the cluster does not serve %s in %s", lookup.Kind.Kind, lookup.Kind.GroupVersion())
	}
	return c, nil
}

// Find implements engine.Cluster. It waits only for the first list of a cache that has just started.
func (l *Lookups) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	c, err := l.cacheOf(q.Lookup)
	if err != nil {
		return nil, err
	}
	return c.find(ctx, q)
}

// Obstacle returns why a rule's lookups cannot be answered, as the reason and message of its status, or "".
func (l *Lookups) Obstacle(r *rule.Rule) (reason, message string) {
	for i := range r.Lookups {
		c, err := l.cacheOf(&r.Lookups[i])
		if err == nil {
			err = c.Obstacle()
		}
		if err == nil {
			continue
		}
		reason, message = v1beta1.ReasonLookupNotReady, fmt.Sprintf("spec.refs[%d]: %v", i, err)
		if c.Cache != nil && c.Forbidden() {
			return v1beta1.ReasonLookupForbidden, message + ". " + watch.Grant("read", c.Resource.GroupResource(), "list", "watch")
		}
		return reason, message
	}
	return "", ""
}

// Kinds implements engine.Cluster.
func (l *Lookups) Kinds() *kube.Kinds {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.kinds
}

// View is the engine.Cluster of a replica.
type View struct {
	*Cluster
	*Lookups
}
