// Package cluster is what a replica knows of its cluster: the kinds that are served (discovery.go), and the objects of
// any kind that someone watches (registry.go, cache.go). From those it answers the references and lookups of rules.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/api/v1beta1"
	"dragnet/controllers/leader"
	"dragnet/controllers/singleton"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
)

const (
	// liveReadTimeout leaves most of the webhook's time for the answer.
	liveReadTimeout = 2 * time.Second
	// maxLiveReads keeps requests that name missing objects from flooding the API server.
	maxLiveReads = 16
)

// Cluster implements engine.Cluster. It runs on every replica, and is safe for concurrent use.
type Cluster struct {
	*Registry
	// Namespaces and Nodes are always watched.
	Namespaces, Nodes *Cache
	// KindsChanged is sent when KindsWith may have another answer.
	KindsChanged singleton.Signal
	// LookupsChanged names the rules for which LookupProblem may have another answer.
	LookupsChanged *singleton.KeySignal

	liveReads *semaphore.Weighted

	discovery         *discovery.DiscoveryClient
	crds, apiServices *Cache
	definitions       Definitions
	rediscover        singleton.Signal
	served            atomic.Pointer[served]

	mu      sync.Mutex
	lookups map[*rule.Rule]*ruleLookups
}

// New starts the watches that always run, and adds discovery to mgr.
func New(mgr manager.Manager) (*Cluster, error) {
	c, err := newCluster(mgr.GetConfig(), mgr.GetHTTPClient(), mgr.GetLogger().WithName("cluster"))
	if err != nil {
		return nil, err
	}
	return c, mgr.Add(leader.OnEveryReplica(c.followDiscovery))
}

func newCluster(config *rest.Config, httpClient *http.Client, log logr.Logger) (*Cluster, error) {
	api, err := NewClient(config, httpClient)
	kinds, discoveryErr := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err := errors.Join(err, discoveryErr); err != nil {
		return nil, err
	}
	c := &Cluster{
		Registry: newRegistry(api, log), liveReads: semaphore.NewWeighted(maxLiveReads),
		KindsChanged: singleton.NewSignal(), LookupsChanged: singleton.NewKeySignal(), rediscover: singleton.NewSignal(),
		discovery: kinds, lookups: map[*rule.Rule]*ruleLookups{},
	}
	always := func(group, resource string, metadataOnly bool, notify func(*Object)) *Cache {
		source := Source{Resource: schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}, MetadataOnly: metadataOnly}
		c.NewWatcher(notify).Watch(source)
		return c.Cache(source)
	}
	c.definitions.Client, c.definitions.Version = api, c.crdVersion
	ignore, rediscover := func(*Object) {}, func(*Object) { c.rediscover.Send() }
	c.Namespaces = always("", kube.Namespaces.Name, false, ignore)
	c.Nodes = always("", kube.Nodes.Name, false, ignore)
	c.crds = always(kube.CRDs.Group, kube.CRDs.Name, true, rediscover)
	c.apiServices = always("apiregistration.k8s.io", "apiservices", true, rediscover)
	return c, nil
}

// Namespace implements engine.Cluster.
func (c *Cluster) Namespace(ctx context.Context, name string) (*doc.Value, error) {
	return c.get(ctx, c.Namespaces, name)
}

// Node implements engine.Cluster.
func (c *Cluster) Node(ctx context.Context, name string) (*doc.Value, error) {
	return c.get(ctx, c.Nodes, name)
}

// CachedNamespace never waits. It returns nil for a Namespace that is too new for the cache.
func (c *Cluster) CachedNamespace(name string) *doc.Value {
	if namespace := c.Namespaces.Get("", name); namespace != nil {
		return namespace.Value
	}
	return nil
}

// OptedOut implements engine.Cluster. A Namespace too new for the cache is left out by the registration's selector.
func (c *Cluster) OptedOut(namespace string) bool {
	return guard.OptedOut(c.CachedNamespace(namespace))
}

// get asks the API server on a miss, as the object may have been created a moment ago.
func (c *Cluster) get(ctx context.Context, from *Cache, name string) (*doc.Value, error) {
	if cached := from.Get("", name); cached != nil {
		return cached.Value, nil
	}
	// The name may come from an annotation. What cannot be a name stays out of the URL.
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, liveReadTimeout)
	defer cancel()
	if err := c.liveReads.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.liveReads.Release(1)
	live, err := c.Client.Get(ctx, from.Resource, "", name)
	if err != nil {
		return nil, client.IgnoreNotFound(fmt.Errorf("read %s/%s: %w", from.Resource.Resource, name, err))
	}
	return live.Value, nil
}

// Workload implements engine.Workloads. It is seldom needed, so workloads are not watched.
func (c *Cluster) Workload(ctx context.Context, api kube.API, namespace, name string) (*doc.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, liveReadTimeout)
	defer cancel()
	workload, err := c.Client.Get(ctx, api.GroupVersionResource(), strings.Clone(namespace), strings.Clone(name))
	if apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("the rule reads more than the replicas, and Dragnet may not get %s. "+
			"Allow that in a ClusterRole labelled %s=true", api.Resource, v1beta1.AggregateLabel)
	}
	if err != nil {
		return nil, fmt.Errorf("the %s that is scaled cannot be read: %w", api.Kind.Kind, err)
	}
	return workload.Value, nil
}
