package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"dragnet/core/kube"
	"dragnet/core/rule"
)

const (
	// Discovery lags behind the event that announces a change, and an aggregated API may change with
	// no event at all. So it is read after minInterval, and then at intervals that double up to maxInterval.
	minInterval = 10 * time.Millisecond
	maxInterval = time.Minute
	// maxRetryInterval is short because no rule is registered before the first answer.
	maxRetryInterval = 2 * time.Second
	// discoveryTimeout is ample, as the API server answers from memory and waits for no aggregated API.
	discoveryTimeout = 10 * time.Second
)

// Discovery is one answer of the API server.
type Discovery struct {
	// Lists lacks the versions in Down, whose aggregated API does not answer.
	Lists map[schema.GroupVersion]*metav1.APIResourceList
	Down  map[schema.GroupVersion]error
}

// Discover reads discovery once.
func Discover(ctx context.Context, client *discovery.DiscoveryClient) (d Discovery, err error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	_, d.Lists, d.Down, err = client.GroupsAndMaybeResourcesWithContext(ctx)
	if err == nil && len(d.Lists) == 0 {
		err = errors.New("it has no aggregated discovery, which came with Kubernetes 1.30")
	}
	return d, err
}

// APIs returns the resources that have all of some verbs.
func (d Discovery) APIs(verbs ...string) (apis []kube.API) {
	for version, list := range d.Lists {
		for _, r := range list.APIResources {
			api := kube.API{Group: version.Group, Version: version.Version, Kind: version.WithKind(r.Kind), Namespaced: r.Namespaced}
			api.Name, api.Subresource, _ = strings.Cut(r.Name, "/")
			if r.Version != "" {
				api.Kind.Group, api.Kind.Version = r.Group, r.Version
			}
			api.ReadOnly = len(r.Verbs) > 0 && sets.New("get", "list", "watch").HasAll(r.Verbs...)
			if sets.New(r.Verbs...).HasAll(verbs...) {
				apis = append(apis, api)
			}
		}
	}
	return apis
}

// unavailable returns those of apis that are not listed, although their CRD or APIService is still there: an
// aggregated API that is down, or a custom resource on an API server that is still starting.
func (d Discovery) unavailable(apis []kube.API, hasCRD, hasAPIService func(name string) bool) []kube.API {
	listed := sets.New[kube.Resource]()
	for _, api := range d.APIs() {
		listed.Insert(api.Resource)
	}
	return slices.DeleteFunc(slices.Clone(apis), func(api kube.API) bool {
		starting := !listed.Has(api.Parent()) && hasCRD(api.Name+"."+api.Group)
		down := d.Lists[api.GroupVersionResource().GroupVersion()] == nil && hasAPIService(api.Version+"."+api.Group)
		return !starting && !down
	})
}

// served is the latest discovery, and its kinds with those that have only become unavailable.
type served struct {
	Discovery
	kinds *kube.Kinds
}

// Kinds implements engine.Cluster. It is nil before the first discovery, and the same pointer while nothing changes.
func (c *Cluster) Kinds() *kube.Kinds {
	if current := c.served.Load(); current != nil {
		return current.kinds
	}
	return nil
}

// Listable returns the kinds that can be listed now. Kinds must not be nil.
func (c *Cluster) Listable() *kube.Kinds { return kube.NewKinds(c.served.Load().APIs("list")) }

// KindsWith is Kinds with those of an earlier process's APIs that have only become unavailable.
func (c *Cluster) KindsWith(earlier []kube.API) *kube.Kinds {
	current := c.served.Load()
	if current == nil {
		return nil
	}
	return kube.NewKinds(append(current.unavailable(earlier, c.crds.mayHave, c.apiServices.mayHave), current.kinds.All()...)).
		WithDefinitions(c.definitions.Of)
}

func (c *Cluster) followDiscovery(ctx context.Context) {
	for interval := minInterval; ctx.Err() == nil; interval = min(2*interval, maxInterval) {
		start := time.Now()
		if err := c.refreshKinds(ctx); err != nil && ctx.Err() == nil {
			c.log.Error(err, "Cannot read the API server's discovery")
			interval = min(interval, maxRetryInterval)
		}
		took := time.Since(start)
		select {
		case <-time.After(interval):
		case <-c.rediscover:
			// While hundreds of CRDs arrive, reading takes at most half of the time.
			time.Sleep(min(max(minInterval, took), maxRetryInterval))
			interval = minInterval
			c.KindsChanged.Send()
		case <-ctx.Done():
		}
	}
}

func (c *Cluster) refreshKinds(ctx context.Context) error {
	d, err := Discover(ctx, c.discovery)
	if err != nil {
		return err
	}
	before := c.Kinds()
	kinds := kube.NewKinds(append(d.APIs(), d.unavailable(before.All(), c.crds.mayHave, c.apiServices.mayHave)...))
	if slices.Equal(before.All(), kinds.All()) {
		c.served.Store(&served{d, before})
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var changed []*rule.Rule
	for r := range c.lookups {
		if c.watchLookups(r, kinds) {
			changed = append(changed, r)
		}
	}
	c.served.Store(&served{d, kinds.WithDefinitions(c.definitions.Of)})
	c.KindsChanged.Send()
	for _, r := range changed {
		c.noteLookupsChanged(r)
	}
	return nil
}
