package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

// The times are those of client-go's informers.
const (
	firstBackoff = 800 * time.Millisecond
	maxBackoff   = 25 * time.Second
	// watchTimeout, and up to as much again, is when the API server checks Dragnet's rights anew.
	watchTimeout = 5 * time.Minute
)

// listWatch keeps a Cache equal to its Source. Thousands may run, so unlike an informer, which takes nine goroutines and
// decodes a whole list at once, it has one goroutine and keeps only what is needed of each page.
type listWatch struct {
	*Cache
	client *Client
	log    logr.Logger
	// turns is shared by the caches of one resource, which would otherwise all connect and list at once.
	turns *semaphore.Weighted

	// version is what the contents are up to date with. It is empty while a list is needed.
	version string
	// outgrown ends when a lookup needs more than the latest list has kept.
	outgrown context.Context
}

func (l *listWatch) run(ctx context.Context) {
	for backoff := firstBackoff; ctx.Err() == nil; {
		start := time.Now()
		err := l.listAndWatch(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil && l.outgrown.Err() != nil {
			l.version = ""
			continue
		}
		l.fail(err)
		if time.Since(start) > 2*maxBackoff {
			backoff = firstBackoff
		}
		// A watch that ends at once must not become a busy loop.
		if err != nil || time.Since(start) < time.Second {
			select {
			case <-time.After(wait.Jitter(backoff, 1)):
			case <-ctx.Done():
			}
			backoff = min(2*backoff, maxBackoff)
		}
	}
}

// fail takes nil for a watch that has ended in the ordinary way.
func (l *listWatch) fail(err error) {
	if err == nil {
		return
	}
	// After a fault of the network or an overloaded API server, the watch can go on where it was.
	if _, answered := errors.AsType[*apierrors.StatusError](err); answered && !apierrors.IsTooManyRequests(err) {
		l.version = ""
	}
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		return
	}
	l.log.Error(err, "Cannot watch a resource", "resource", l.Resource.GroupResource().String(), "namespace", l.Namespace)
	l.changeState(func() {
		if !apierrors.IsForbidden(l.failure) {
			l.failure = err
		}
	})
}

// listAndWatch returns when the watch ends.
func (l *listWatch) listAndWatch(ctx context.Context) error {
	events, err := l.open(ctx)
	if err != nil {
		return err
	}
	closeEvents := func() { _ = events.Close() }
	defer closeEvents()
	defer context.AfterFunc(l.outgrown, closeEvents)()
	if !l.watching || l.failure != nil {
		l.changeState(func() { l.watching, l.failure = true, nil })
	}
	for decoder := json.NewDecoder(events); ; {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		if decoder.Decode(&event) != nil {
			return nil // the stream has ended or broken, and the next one tells why
		}
		if err := l.apply(event.Type, event.Object); err != nil {
			l.version = ""
			return err
		}
	}
}

func (l *listWatch) open(ctx context.Context) (events io.ReadCloser, err error) {
	if err := l.turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.turns.Release(1)
	if l.version == "" {
		if err := l.list(ctx); err != nil {
			return nil, err
		}
	}
	options := metav1.ListOptions{
		Watch: true, ResourceVersion: l.version, AllowWatchBookmarks: true,
		TimeoutSeconds: new(int64(wait.Jitter(watchTimeout, 1).Seconds())),
	}
	return l.request(l.client, options, "PartialObjectMetadata").Stream(ctx)
}

// list replaces the contents. Until it has ended, the old ones go on answering.
func (l *listWatch) list(ctx context.Context) error {
	var listed contents
	version := ""
	err := l.client.Pages(ctx, l.Source, DefaultPageSize, func(page Page) error {
		// The later this is, the more of the rules that are being loaded it takes in.
		if listed.objects == nil {
			listed, version = newContents(l.plan()), page.resourceVersion
		}
		for _, item := range page.Items {
			object, err := listed.projection.decode(item, page.itemType)
			if err != nil {
				return err
			}
			listed.put(object)
		}
		return nil
	})
	if err != nil {
		return err
	}
	old := l.contents
	l.changeState(func() { l.contents, l.version = listed, version })
	if old.objects == nil {
		close(l.loaded)
	}
	for _, after := range listed.list("") {
		if before := old.remove(after); before == nil || before.ResourceVersion != after.ResourceVersion {
			l.notify(before, after)
		}
	}
	for _, deleted := range old.list("") {
		l.notify(deleted, nil)
	}
	return nil
}

// plan returns the projection for a new list.
func (l *listWatch) plan() *projection {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outgrown, l.relist = context.WithCancel(context.Background())
	if l.forLookups {
		l.planned = newProjection(l.lookups)
	}
	return l.planned
}

func (l *listWatch) apply(eventType watch.EventType, data []byte) error {
	if eventType == watch.Error {
		failure := &apierrors.StatusError{}
		return cmp.Or[error](json.Unmarshal(data, &failure.ErrStatus), failure)
	}
	object, err := l.contents.projection.decode(data, metav1.TypeMeta{})
	if err != nil {
		return fmt.Errorf("read an event: %w", err)
	}
	l.version = object.ResourceVersion
	switch eventType {
	case watch.Added, watch.Modified:
		l.mu.Lock()
		before := l.contents.put(object)
		l.mu.Unlock()
		l.notify(before, object)
	case watch.Deleted:
		l.mu.Lock()
		l.contents.remove(object)
		l.mu.Unlock()
		l.notify(object, nil)
	}
	return nil
}

func (l *listWatch) changeState(change func()) {
	l.mu.Lock()
	change()
	l.wake()
	l.mu.Unlock()
	for _, w := range *l.watchers.Load() {
		w.notify(nil)
	}
}

// notify takes nil for the side on which the object does not exist.
func (l *listWatch) notify(before, after *Object) {
	for _, w := range *l.watchers.Load() {
		w.notify(cmp.Or(after, before))
	}
	l.mu.RLock()
	handlers := l.handlers
	l.mu.RUnlock()
	for _, handle := range handlers {
		handle(before, after)
	}
}
