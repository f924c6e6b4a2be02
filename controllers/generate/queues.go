package generate

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// priority lets the repair of one object overtake the work on thousands.
type priority int

const (
	bulk priority = iota
	urgent
)

// job is an item for a writer.
type job struct {
	run *run
	key itemKey
}

// queues leads to the controllers that work for Generate rules.
type queues struct {
	rules, statuses inlet[reconcile.Request]
	jobs            inlet[job]
}

func (q *queues) rule(key client.ObjectKey, after time.Duration) {
	q.rules.add(reconcile.Request{NamespacedName: key}, priorityqueue.AddOpts{After: after})
}

func (q *queues) status(key client.ObjectKey) {
	q.statuses.add(reconcile.Request{NamespacedName: key}, priorityqueue.AddOpts{})
}

func (q *queues) write(j job, p priority) {
	q.jobs.add(j, priorityqueue.AddOpts{Priority: new(int(p))})
}

// inlet is a source through which a controller is given work at any time, without waiting. It keeps what comes
// before the controller starts.
type inlet[T comparable] struct {
	mu    sync.Mutex
	queue priorityqueue.PriorityQueue[T]
	early []T
}

var _ source.Source = (*inlet[reconcile.Request])(nil)

// Start implements source.TypedSource. Controllers have a priority queue by default.
func (in *inlet[T]) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[T]) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.queue = queue.(priorityqueue.PriorityQueue[T])
	in.queue.AddWithOpts(priorityqueue.AddOpts{}, in.early...)
	in.early = nil
	return nil
}

func (in *inlet[T]) add(work T, options priorityqueue.AddOpts) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.queue == nil {
		in.early = append(in.early, work)
	} else {
		in.queue.AddWithOpts(options, work)
	}
}
