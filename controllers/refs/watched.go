package refs

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/watch"
	"dragnet/core/doc"
)

const (
	// liveReadTimeout leaves most of the webhook's time for the answer.
	liveReadTimeout = 2 * time.Second
	// maxLiveReads keeps requests that name missing objects from flooding the API server.
	maxLiveReads = 16
)

// watched is the cache of one cluster-scoped resource of the core group.
type watched struct {
	resource  string
	api       dynamic.ResourceInterface
	informer  cache.SharedIndexInformer
	liveReads *semaphore.Weighted
}

func newWatched(c *watch.Client, resource string) *watched {
	from := watch.Origin{Resource: corev1.SchemeGroupVersion.WithResource(resource)}
	return &watched{
		resource: resource, api: c.Resource(from.Resource), informer: watch.NewInformer(c, from, func(error) {}), liveReads: semaphore.NewWeighted(maxLiveReads),
	}
}

// Start implements manager.Runnable.
func (w *watched) Start(ctx context.Context) error {
	w.informer.RunWithContext(ctx)
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*watched) NeedLeaderElection() bool { return false }

func (w *watched) loaded() <-chan struct{} { return w.informer.HasSyncedChecker().Done() }

func (w *watched) cached(name string) *doc.Value {
	if item, found, _ := w.informer.GetStore().GetByKey(name); found {
		return item.(*watch.Object).Value
	}
	return nil
}

// get asks the API server on a miss, as the object may have been created a moment ago.
func (w *watched) get(ctx context.Context, name string) (*doc.Value, error) {
	if value := w.cached(name); value != nil {
		return value, nil
	}
	// The name may come from an annotation. What cannot be a name stays out of the URL.
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, nil
	}
	value, err := w.readLive(ctx, name)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read %s/%s: %w", w.resource, name, err)
	}
	return value, nil
}

func (w *watched) readLive(ctx context.Context, name string) (*doc.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, liveReadTimeout)
	defer cancel()
	if err := w.liveReads.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer w.liveReads.Release(1)
	object, err := w.api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	parsed, err := watch.Parse(object)
	if err != nil {
		return nil, err
	}
	return parsed.Value, nil
}
