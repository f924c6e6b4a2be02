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
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/api/v1beta1"
	"dragnet/controllers/catalog"
	"dragnet/controllers/singleton"
	"dragnet/core/doc"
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

	client          dynamic.Interface
	catalog         *catalog.Catalog
	systemNamespace string

	mu     sync.RWMutex
	users  map[client.ObjectKey][]target
	wanted map[target]int
	apis   []catalog.API
	// caches has an entry for each wanted target that is served. Those of a cluster-scoped kind share one.
	caches map[target]*lookupCache
}

// target is a kind in one namespace, or in all.
type target struct {
	kind      schema.GroupVersionKind
	namespace string
}

// NewLookups adds a Lookups to mgr.
func NewLookups(mgr manager.Manager, served *catalog.Catalog, rules *store.Store) (*Lookups, error) {
	c, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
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
	return l.apis != nil && !slices.ContainsFunc(slices.Collect(maps.Values(l.caches)), (*lookupCache).loading)
}

// Settle waits until every cache has loaded or failed, but not for long.
func (l *Lookups) Settle(ctx context.Context) {
	_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, settleAtMost, true, func(context.Context) (bool, error) {
		return l.followCatalog(), nil
	})
}

func (l *Lookups) targetOf(r *rule.Rule, lookup *rule.Lookup) target {
	return target{lookup.Kind, lookup.Within(r, l.systemNamespace)}
}

// Swap gives a rule the lookups of r, which is nil if the rule is to go. It calls publish while the caches
// of both versions run.
func (l *Lookups) Swap(key client.ObjectKey, r *rule.Rule, publish func()) {
	incoming := client.ObjectKey{}
	l.use(incoming, r)
	publish()
	l.use(key, r)
	l.use(incoming, nil)
}

func (l *Lookups) use(key client.ObjectKey, r *rule.Rule) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before, changed := l.users[key], false
	delete(l.users, key)
	for i := 0; r != nil && i < len(r.Lookups); i++ {
		t := l.targetOf(r, &r.Lookups[i])
		l.users[key] = append(l.users[key], t)
		l.wanted[t]++
		changed = changed || l.wanted[t] == 1
	}
	for _, t := range before {
		if l.wanted[t]--; l.wanted[t] == 0 {
			delete(l.wanted, t)
			changed = true
		}
	}
	if changed {
		l.arrange()
	}
}

// Users returns the rules that have lookups.
func (l *Lookups) Users() []client.ObjectKey {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(l.users)), func(key client.ObjectKey) bool { return key.Name == "" })
}

// arrange starts the caches that are missing, and stops those that are no longer wanted.
func (l *Lookups) arrange() {
	l.apis = l.catalog.APIs(l.apis)
	running := map[origin]*lookupCache{}
	for _, c := range l.caches {
		running[c.origin] = c
	}
	kept := sets.New[origin]()
	l.caches = map[target]*lookupCache{}
	for t := range l.wanted {
		api, served := catalog.OfKind(l.apis, t.kind)
		if !served {
			continue
		}
		from := origin{resource: t.kind.GroupVersion().WithResource(api.Name), namespaced: api.Namespaced}
		if api.Namespaced {
			from.namespace = t.namespace
		}
		if running[from] == nil {
			running[from] = startLookupCache(l.client, from, l.Changed)
		}
		l.caches[t] = running[from]
		kept.Insert(from)
	}
	for from, c := range running {
		if !kept.Has(from) {
			c.stop()
		}
	}
	l.Changed.Send()
}

func (l *Lookups) cacheOf(r *rule.Rule, lookup *rule.Lookup) (*lookupCache, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if c := l.caches[l.targetOf(r, lookup)]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("the cluster does not serve %s in %s", lookup.Kind.Kind, lookup.Kind.GroupVersion())
}

// Find implements engine.Objects. It waits only for the first list of a cache that has just started.
func (l *Lookups) Find(ctx context.Context, r *rule.Rule, q rule.Query) (*doc.Value, error) {
	c, err := l.cacheOf(r, q.Of)
	if err != nil {
		return nil, err
	}
	return c.find(ctx, q)
}

// Obstacle returns why a rule's lookups cannot be answered, as the reason and message of its status, or "".
func (l *Lookups) Obstacle(r *rule.Rule) (reason, message string) {
	for i := range r.Lookups {
		c, err := l.cacheOf(r, &r.Lookups[i])
		if err == nil {
			err = c.obstacle()
		}
		if err == nil {
			continue
		}
		reason, message = v1beta1.ReasonLookupNotReady, fmt.Sprintf("spec.refs[%d]: %v", i, err)
		if c != nil && c.forbidden.Load() {
			return v1beta1.ReasonLookupForbidden, message + ". An administrator can allow it with:\n" + c.grant()
		}
		return reason, message
	}
	return "", ""
}
