package rulehook

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// This file keeps the costly requests of one namespace from delaying another's. Each waits behind those of its own
// namespace first, so a queue that all share never holds more than one namespace's part. Ordinary requests wait nowhere.

const (
	// largeBytesPerNamespace is how much of a namespace's large reviews is served at once. A larger one is served alone.
	// So many bytes hold at most the JSON values that one review may have, and leave room for other namespaces'.
	largeBytesPerNamespace = 2 << 20
	// costlyAtOnce bounds the memory of costly requests, each of which can take some 100 MiB. It is the same on any number of
	// cores. With two, one namespace never keeps another waiting.
	costlyAtOnce = 2
)

// perNamespace is a semaphore for each namespace that has a request.
type perNamespace struct {
	size       int64
	mu         sync.Mutex
	semaphores map[string]*sharedSemaphore
}

type sharedSemaphore struct {
	*semaphore.Weighted
	users int
}

func newPerNamespace(size int64) *perNamespace {
	return &perNamespace{size: size, semaphores: map[string]*sharedSemaphore{}}
}

// acquire returns nil if ctx ends first.
func (p *perNamespace) acquire(ctx context.Context, namespace string, amount int64) (release func()) {
	namespace, amount = strings.Clone(namespace), min(amount, p.size)
	s := p.use(namespace, 1)
	if s.Acquire(ctx, amount) != nil {
		p.use(namespace, -1)
		return nil
	}
	return func() {
		s.Release(amount)
		p.use(namespace, -1)
	}
}

func (p *perNamespace) use(namespace string, users int) *sharedSemaphore {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.semaphores[namespace]
	if s == nil {
		s = &sharedSemaphore{Weighted: semaphore.NewWeighted(p.size)}
		p.semaphores[namespace] = s
	}
	s.users += users
	if s.users == 0 {
		delete(p.semaphores, namespace)
	}
	return s
}

// costlyQueue lets one costly request of a namespace run at a time, and costlyAtOnce in all.
type costlyQueue struct {
	each *perNamespace
	all  *semaphore.Weighted
}

func newCostlyQueue() costlyQueue {
	return costlyQueue{newPerNamespace(1), semaphore.NewWeighted(costlyAtOnce)}
}

// acquire returns nil if ctx ends first.
func (q costlyQueue) acquire(ctx context.Context, namespace string) (release func()) {
	releaseOwn := q.each.acquire(ctx, namespace, 1)
	if releaseOwn == nil {
		return nil
	}
	if q.all.Acquire(ctx, 1) != nil {
		releaseOwn()
		return nil
	}
	return func() {
		q.all.Release(1)
		releaseOwn()
	}
}

// turn is one request's place in the queues. It implements engine.Queue.
type turn struct {
	handler   *Handler
	request   *http.Request
	start     time.Time
	namespace string
	// release is nil until the request has its turn.
	release func()
}

// deadline is when the system's rules, or else the namespace's, stop. The namespace's leave time for the system's, and
// those leave time to finish one rule and to answer.
func (t *turn) deadline(system bool) time.Time {
	if system {
		return t.start.Add(timeout(t.request) * 4 / 5)
	}
	return t.start.Add(timeout(t.request) / 2)
}

func (t *turn) isLate(system bool) bool { return time.Now().After(t.deadline(system)) }

// Wait implements engine.Queue. The system's rules have a queue of their own, so that they never wait for a namespace's.
func (t *turn) Wait(system bool) bool {
	queue := t.handler.costlyForNamespace
	if system {
		queue = t.handler.costlyForSystem
	}
	if system && t.release != nil {
		return true
	}
	t.end()
	ctx, cancel := t.waiting(system)
	defer cancel()
	t.release = queue.acquire(ctx, t.namespace)
	return t.release != nil
}

// waiting ends in time for the rules to run.
func (t *turn) waiting(system bool) (context.Context, context.CancelFunc) {
	return context.WithDeadline(t.request.Context(), t.deadline(system).Add(-timeout(t.request)/10))
}

func (t *turn) end() {
	if t.release != nil {
		t.release()
		t.release = nil
	}
}

// reviewHead is what the first bytes of a review tell.
type reviewHead struct{ uid, namespace string }

// peek reads the fields that an API server writes before the objects, and leaves the body whole. The reviews of other
// callers share one namespace.
func peek(r *http.Request) reviewHead {
	const headSize = 4096 // ample for all but a name that is too long to be valid
	body := bufio.NewReaderSize(r.Body, headSize)
	first, _ := body.Peek(headSize) // reading the body meets the same error
	r.Body = io.NopCloser(body)
	head, _, isComplete := strings.Cut(string(first), `"operation":`)
	field := func(key string) string {
		_, rest, _ := strings.Cut(head, `"`+key+`":"`)
		value, _, _ := strings.Cut(rest, `"`)
		return value
	}
	if !isComplete {
		return reviewHead{uid: field("uid"), namespace: "(unknown)"}
	}
	return reviewHead{field("uid"), field("namespace")}
}
