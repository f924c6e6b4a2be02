package refs

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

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

// parsed is what the cache holds. Its metadata has only what an informer needs.
type parsed struct {
	metav1.PartialObjectMetadata
	value *doc.Value
}

func watch(mgr manager.Manager, c dynamic.Interface, resource string) (*watched, error) {
	w := newWatched(c, resource)
	return w, mgr.Add(w)
}

func newWatched(c dynamic.Interface, resource string) *watched {
	api := c.Resource(corev1.SchemeGroupVersion.WithResource(resource))
	return &watched{resource: resource, api: api, informer: newInformer(api, resource, func(error) {}), liveReads: semaphore.NewWeighted(maxLiveReads)}
}

// newInformer returns an informer of parsed objects, which reports the outcome of each attempt to watch.
func newInformer(api dynamic.ResourceInterface, resource string, onWatch func(error)) cache.SharedIndexInformer {
	informer := cache.NewSharedIndexInformerWithOptions(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return api.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			events, err := api.Watch(ctx, options)
			onWatch(err)
			return events, err
		},
	}, &unstructured.Unstructured{}, cache.SharedIndexInformerOptions{ObjectDescription: resource, Indexers: cache.Indexers{}})
	_ = informer.SetTransform(transform) // it fails only once the informer has started
	return informer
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
		return item.(*parsed).value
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
	return parse(object)
}

// transform may be given its own result again.
func transform(item any) (any, error) {
	object, ok := item.(*unstructured.Unstructured)
	if !ok {
		return item, nil
	}
	value, err := parse(object)
	p := &parsed{value: value}
	p.Namespace, p.Name, p.ResourceVersion = object.GetNamespace(), object.GetName(), object.GetResourceVersion()
	return p, err
}

// parse drops the bookkeeping, which is often most of an object.
func parse(object *unstructured.Unstructured) (*doc.Value, error) {
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return doc.FromGo(object.Object)
}
