// Package catalog knows which resources the API server serves, and follows CRDs and APIServices.
package catalog

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/controllers/singleton"
	"dragnet/core/kube"
)

const (
	// Discovery lags behind the event that announces a change, and an aggregated API may change with
	// no event at all. So it is read after firstLook, and then at intervals that double up to lastLook.
	firstLook = 10 * time.Millisecond
	lastLook  = time.Minute
	// retryAtMost is short because no rule is registered before the first answer.
	retryAtMost = 2 * time.Second
	// readTimeout is ample, as the API server answers from memory and waits for no aggregated API.
	readTimeout = 10 * time.Second
)

// Catalog is safe for concurrent use. It runs on every replica, so that a new leader need not wait for it.
type Catalog struct {
	// Changed is sent when APIs may have another answer.
	Changed singleton.Signal

	discovery             *discovery.DiscoveryClient
	definitions, services cache.SharedIndexInformer
	events                singleton.Signal
	current               atomic.Pointer[listing]
	log                   logr.Logger
}

// New adds a Catalog to mgr.
func New(mgr manager.Manager) (*Catalog, error) {
	c := &Catalog{Changed: singleton.NewSignal(), events: singleton.NewSignal(), log: mgr.GetLogger().WithName("catalog")}
	client, err := metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	var errs [3]error
	c.discovery, errs[0] = discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	c.definitions, errs[1] = c.watch(client, "apiextensions.k8s.io", "customresourcedefinitions")
	c.services, errs[2] = c.watch(client, "apiregistration.k8s.io", "apiservices")
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return c, mgr.Add(c)
}

// watch keeps only names.
func (c *Catalog) watch(client metadata.Interface, group, resource string) (cache.SharedIndexInformer, error) {
	informer := metadatainformer.NewFilteredMetadataInformer(client,
		schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}, metav1.NamespaceAll, 0, nil, nil).Informer()
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { c.events.Send() },
		UpdateFunc: func(_, _ any) { c.events.Send() },
		DeleteFunc: func(any) { c.events.Send(); c.Changed.Send() },
	})
	return informer, errors.Join(err, informer.SetTransform(func(item any) (any, error) {
		if object, ok := item.(*metav1.PartialObjectMetadata); ok {
			object.ObjectMeta = metav1.ObjectMeta{Name: object.Name, ResourceVersion: object.ResourceVersion}
		}
		return item, nil
	}))
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Catalog) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable.
func (c *Catalog) Start(ctx context.Context) error {
	go c.definitions.RunWithContext(ctx)
	go c.services.RunWithContext(ctx)
	for interval := firstLook; ctx.Err() == nil; interval = min(2*interval, lastLook) {
		start := time.Now()
		if err := c.refresh(ctx); err != nil && ctx.Err() == nil {
			c.log.Error(err, "Cannot read the API server's discovery")
			interval = min(interval, retryAtMost)
		}
		took := time.Since(start)
		select {
		case <-time.After(interval):
		case <-c.events:
			// While hundreds of CRDs arrive, reading takes at most half of the time.
			time.Sleep(min(max(firstLook, took), retryAtMost))
			interval = firstLook
		case <-ctx.Done():
		}
	}
	return nil
}

func (c *Catalog) refresh(ctx context.Context) error {
	lists, _, err := discover(ctx, c.discovery)
	if err != nil {
		return err
	}
	next := newListing(lists)
	if before := c.current.Swap(next); before == nil || !slices.Equal(before.apis, next.apis) {
		c.Changed.Send()
	}
	return nil
}

// APIs returns what is served, in a fixed order, or nil before the first answer. Those of earlier that
// are only out of sight count too: an aggregated API that is down, or a custom resource on an API
// server that is still starting.
func (c *Catalog) APIs(earlier []kube.API) []kube.API {
	current := c.current.Load()
	if current == nil {
		return nil
	}
	return current.with(earlier, mayHold(c.definitions), mayHold(c.services))
}

func mayHold(informer cache.SharedIndexInformer) func(name string) bool {
	return func(name string) bool {
		synced := informer.HasSynced()
		_, found, _ := informer.GetStore().GetByKey(name)
		return found || !synced
	}
}
