package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// ruleLookups keeps the caches of one rule's spec.refs running.
type ruleLookups struct {
	watcher *Watcher
	// caches lacks the lookups whose kind is not served. It is replaced, and never changed.
	caches map[*rule.Lookup]*Cache
}

func lookupSource(lookup *rule.Lookup, api kube.API) Source {
	source := Source{Resource: api.GroupVersionResource(), forLookups: true}
	if api.Namespaced {
		source.Namespace = lookup.Within
	}
	return source
}

// LookupSources returns what the lookups of a rule read, as far as it is served. The Value of their objects has only
// the kind and the name.
func LookupSources(r *rule.Rule, kinds *kube.Kinds) (sources []Source) {
	for i := range r.Lookups {
		if api, served := kinds.Of(r.Lookups[i].Kind); served {
			sources = append(sources, lookupSource(&r.Lookups[i], api))
		}
	}
	return sources
}

// StartLookups watches what a version of a rule looks up, until StopLookups.
func (c *Cluster) StartLookups(r *rule.Rule) {
	if len(r.Lookups) == 0 && pullSecretsOf(r) == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lookups[r] = &ruleLookups{watcher: c.NewWatcher(func(object *Object) {
		// The status of a rule also says whether its pull Secrets exist.
		if object == nil || slices.Contains(pullSecretsOf(r), object.Name) {
			c.noteLookupsChanged(r)
		}
	})}
	c.watchLookups(r, c.Kinds())
}

// StopLookups takes nil too.
func (c *Cluster) StopLookups(r *rule.Rule) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lookups[r] != nil {
		c.watchLookups(r, nil)
		c.lookups[r].watcher.Watch()
		delete(c.lookups, r)
	}
}

// watchLookups needs c.mu. It reports whether the rule has other caches than before.
func (c *Cluster) watchLookups(r *rule.Rule, kinds *kube.Kinds) (changed bool) {
	l := c.lookups[r]
	l.watcher.Watch(append(LookupSources(r, kinds), pullSecretSources(r)...)...)
	before, after := l.caches, map[*rule.Lookup]*Cache{}
	for i := range r.Lookups {
		lookup := &r.Lookups[i]
		if api, served := kinds.Of(lookup.Kind); served {
			after[lookup] = c.Cache(lookupSource(lookup, api))
			after[lookup].addLookup(lookup)
		}
		if old := before[lookup]; old != nil && old != after[lookup] {
			old.removeLookup(lookup)
		}
	}
	l.caches = after
	return !maps.Equal(before, after)
}

// addLookup has the cache list again if it does not keep what the lookup reads.
func (c *Cache) addLookup(lookup *rule.Lookup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lookups.Insert(lookup)
	if c.planned != nil && !c.planned.answers(lookup) {
		c.relist()
	}
}

// removeLookup leaves what only this lookup has read in the cache until its next list.
func (c *Cache) removeLookup(lookup *rule.Lookup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lookups.Delete(lookup)
	c.wake()
}

func (c *Cluster) noteLookupsChanged(r *rule.Rule) {
	c.LookupsChanged.Send(client.ObjectKey{Namespace: r.Namespace, Name: r.Name})
}

// WaitForLookups waits until each cache of a rule has loaded or failed, or ctx ends.
func (c *Cluster) WaitForLookups(ctx context.Context, r *rule.Rule) {
	c.awaitLookups(ctx, r, failing)
}

// WaitForAllLookups waits until each cache has loaded, or is refused as it is to any replica. It reports false if ctx ends first.
func (c *Cluster) WaitForAllLookups(ctx context.Context) bool {
	c.mu.Lock()
	rules := slices.Collect(maps.Keys(c.lookups))
	c.mu.Unlock()
	return !slices.ContainsFunc(rules, func(r *rule.Rule) bool { return !c.awaitLookups(ctx, r, refused) })
}

func (c *Cluster) awaitLookups(ctx context.Context, r *rule.Rule, least state) bool {
	discovered := func(context.Context) (bool, error) { return c.Kinds() != nil, nil }
	if wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, discovered) != nil {
		return false
	}
	c.mu.Lock()
	caches := cmp.Or(c.lookups[r], &ruleLookups{}).caches
	c.mu.Unlock()
	for lookup, from := range caches {
		if !from.await(ctx, lookup, least) {
			return false
		}
	}
	return true
}

// lookupCache returns an error if the kind is not served, or if the rule has just been replaced.
func (c *Cluster) lookupCache(lookup *rule.Lookup) (*Cache, error) {
	api, served := c.Kinds().Of(lookup.Kind)
	if from := c.Cache(lookupSource(lookup, api)); served && from != nil {
		return from, nil
	}
	return nil, kube.NotServed(lookup.Kind)
}

// Find implements engine.Cluster. It waits only for a cache that has just started.
func (c *Cluster) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	from, err := c.lookupCache(q.Lookup)
	if err != nil {
		return nil, err
	}
	found, err := from.find(q)
	if err != nil {
		ctx, cancel := context.WithTimeout(ctx, liveReadTimeout)
		defer cancel()
		from.await(ctx, q.Lookup, failing)
		found, err = from.find(q)
	}
	slices.SortFunc(found, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	values := make([]*doc.Value, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		values[i], err = found[i].reference()
	}
	if err != nil {
		return nil, err
	}
	return values, nil
}

// find returns the objects in no order.
func (c *Cache) find(q engine.Query) ([]*Object, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if err := c.errFor(q.Lookup); err != nil {
		return nil, err
	}
	switch named := c.contents.objects[q.Namespace][q.Name]; {
	case named != nil:
		return []*Object{named}, nil
	case q.Name != "":
		return nil, nil
	case q.Lookup.Where == nil:
		return c.contents.list(q.Namespace), nil
	}
	found := sets.New[*Object]()
	for _, key := range q.Keys {
		for object := range c.contents.indexed[indexKey{q.Lookup.Where.IndexID, key}] {
			if q.Namespace == "" || object.Namespace == q.Namespace {
				found.Insert(object)
			}
		}
	}
	return found.UnsortedList(), nil
}

// LookupProblem returns why a rule's lookups cannot be answered, as the reason and message of its status, or "".
func (c *Cluster) LookupProblem(r *rule.Rule) (reason, message string) {
	for i := range r.Lookups {
		from, err := c.lookupCache(&r.Lookups[i])
		if err == nil {
			from.mu.RLock()
			err = from.errFor(&r.Lookups[i])
			from.mu.RUnlock()
		}
		switch message := fmt.Sprintf("spec.refs[%d]: %v", i, err); {
		case err == nil:
		case from != nil && from.Forbidden():
			return v1beta1.ReasonLookupForbidden, message + ". " + Grant("read", from.Resource.GroupResource(), "list", "watch")
		default:
			return v1beta1.ReasonLookupNotReady, message
		}
	}
	return c.pullSecretProblem(r)
}
