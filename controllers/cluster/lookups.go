package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// maxLookupWait keeps one rule's lookup from holding up the start of a replica.
const maxLookupWait = 20 * time.Second

// ruleLookups keeps the caches of one rule's spec.refs running.
type ruleLookups struct {
	*Watcher
	rule *rule.Rule
}

func lookupSource(lookup *rule.Lookup, api kube.API) Source {
	if !api.Namespaced {
		return Source{Resource: api.GroupVersionResource()}
	}
	return Source{Resource: api.GroupVersionResource(), Namespace: lookup.Within}
}

// LookupSources returns what the lookups of a rule read, as far as it is served.
func LookupSources(r *rule.Rule, kinds *kube.Kinds) (sources []Source) {
	for i := range r.Lookups {
		if api, served := kinds.Of(r.Lookups[i].Kind); served {
			sources = append(sources, lookupSource(&r.Lookups[i], api))
		}
	}
	return sources
}

// ReplaceRule watches what r looks up. r is nil if the rule is to go. It calls publish while the caches of both
// versions run.
func (c *Cluster) ReplaceRule(key client.ObjectKey, r *rule.Rule, publish func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if before, found := c.lookups[key]; found {
		defer before.Watch()
		delete(c.lookups, key)
	}
	if r != nil && len(r.Lookups)+len(pullSecretsOf(r)) > 0 {
		c.lookups[key] = ruleLookups{c.NewWatcher(c.lookupChanged), r}
		c.lookups[key].Watch(watchedSources(r, c.Kinds())...)
	}
	publish()
}

func (c *Cluster) lookupChanged(object *Object) {
	// A rule's status also says whether its pull Secrets exist.
	if object == nil || c.Cache(pullSecretSource(object.Namespace, object.Name)) != nil {
		c.LookupsChanged.Send()
	}
}

// RulesWithLookups returns them in no order.
func (c *Cluster) RulesWithLookups() []client.ObjectKey {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.lookups))
}

// WaitForLookups waits until every cache has loaded or failed, but not for long.
func (c *Cluster) WaitForLookups(ctx context.Context) {
	_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, maxLookupWait, true, func(context.Context) (bool, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, l := range c.lookups {
			if c.Kinds() == nil || slices.ContainsFunc(l.sources.UnsortedList(), func(s Source) bool { return c.Cache(s).Loading() }) {
				return false, nil
			}
		}
		return true, nil
	})
}

// lookupCache returns an error if the kind is not served, or if the rule has just been replaced.
func (c *Cluster) lookupCache(lookup *rule.Lookup) (*Cache, error) {
	api, served := c.Kinds().Of(lookup.Kind)
	if from := c.Cache(lookupSource(lookup, api)); served && from != nil {
		return from, nil
	}
	return nil, kube.NotServed(lookup.Kind)
}

func (c *Cache) awaitFirstList(ctx context.Context) {
	if c.Loading() {
		select {
		case <-c.settled.Done():
		case <-time.After(liveReadTimeout):
		case <-ctx.Done():
		}
	}
}

// Find implements engine.Cluster. It waits only for the first list of a cache that has just started.
func (c *Cluster) Find(ctx context.Context, q engine.Query) (values []*doc.Value, err error) {
	from, err := c.lookupCache(q.Lookup)
	if err != nil {
		return nil, err
	}
	from.awaitFirstList(ctx)
	if err := from.Err(); err != nil {
		return nil, err
	}
	var found []*Object
	if q.Name == "" {
		found = from.List(q.Namespace)
	} else if object := from.Get(q.Namespace, q.Name); object != nil {
		found = []*Object{object}
	}
	slices.SortFunc(found, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	for _, object := range found {
		values = append(values, object.Value)
	}
	return values, nil
}

// LookupProblem returns why a rule's lookups cannot be answered, as the reason and message of its status, or "".
func (c *Cluster) LookupProblem(r *rule.Rule) (reason, message string) {
	for i := range r.Lookups {
		from, err := c.lookupCache(&r.Lookups[i])
		if err == nil {
			err = from.Err()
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
