package images

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// These bound the fetches that run at once, and so their memory. Each registry that a rule names has its own limit, so one
// that hangs holds up no other. Those behind a wildcard also share one, as anyone can make up more of them.
const (
	fetchesPerNamedHost = 8
	fetchesPerOtherHost = 4
	fetchesOfOtherHosts = 16
	// maxWaiting bounds the fetches that wait for one of those limits.
	maxWaiting = 1000
)

var errBusy = errors.New("too many images are waiting for the registry; try again")

// queue makes fetches wait their turn. The zero value is ready for use.
type queue struct {
	mu     sync.Mutex
	limits map[limitKey]*limit
}

// limitKey has no host for the limit that the hosts behind wildcards share.
type limitKey struct {
	host string
	size int64
}

type limit struct {
	*semaphore.Weighted
	users int
}

func (q *queue) enter(host string, named bool, timeout time.Duration) (release func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if named {
		return q.acquire(ctx, limitKey{host, fetchesPerNamedHost})
	}
	releaseOwn, err := q.acquire(ctx, limitKey{host, fetchesPerOtherHost})
	if err != nil {
		return nil, err
	}
	releaseShared, err := q.acquire(ctx, limitKey{size: fetchesOfOtherHosts})
	if err != nil {
		releaseOwn()
		return nil, err
	}
	return func() {
		releaseShared()
		releaseOwn()
	}, nil
}

func (q *queue) acquire(ctx context.Context, k limitKey) (release func(), err error) {
	l, users := q.use(k, 1)
	if users > maxWaiting || l.Acquire(ctx, 1) != nil {
		q.use(k, -1)
		return nil, errBusy
	}
	return func() {
		l.Release(1)
		q.use(k, -1)
	}, nil
}

// use forgets a limit that nobody uses.
func (q *queue) use(k limitKey, change int) (l *limit, users int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.limits == nil {
		q.limits = map[limitKey]*limit{}
	}
	if q.limits[k] == nil {
		q.limits[k] = &limit{Weighted: semaphore.NewWeighted(k.size)}
	}
	l = q.limits[k]
	l.users += change
	if l.users == 0 {
		delete(q.limits, k)
	}
	return l, l.users
}
