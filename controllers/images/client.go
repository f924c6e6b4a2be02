// Package images answers the engine's questions about container images. It reads what cosign has stored in a registry
// (registry.go, referrers.go, formats.go), has sigstore-go check that (verify.go, trust.go), and remembers the answers
// (cache.go). Each call that leaves the process goes through guard.go.
package images

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"dragnet/core/image"
)

const (
	// recent is how long a tag's digest and a failure are remembered. A push or a new signature takes effect after it.
	recent = 5 * time.Second
	// maxAge is how long the signatures of a digest are remembered, and so how long one counts after it has been deleted.
	maxAge = time.Hour
	// fetchTimeout is longer than an admission can wait, so that a slow answer is there when the request is repeated.
	fetchTimeout = 15 * time.Second
)

var errSlow = errors.New("the registry did not answer in time")

// Client implements engine.Images. It is safe for concurrent use, and does nothing until it is asked.
type Client struct {
	credentials Credentials
	guard       *guard
	cache       *cache
	queue       queue
	// requests joins identical queries, and digests the verifications of one digest under several tags.
	requests, digests singleflight.Group
	timeout           time.Duration
	verifications     atomic.Uint64
}

// New returns a client with an empty cache.
func New(credentials Credentials) *Client {
	return &Client{credentials: credentials, guard: newGuard(), cache: newCache(), timeout: fetchTimeout}
}

// Verifications counts the times that the signatures of a digest were fetched and checked.
func (c *Client) Verifications() uint64 { return c.verifications.Load() }

// noWaiting is a context that has ended.
var noWaiting = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// Cached implements engine.Images.
func (c *Client) Cached(q image.Query) *image.Answer {
	logins, err := c.credentials.Version(noWaiting, q.PullSecrets)
	if err != nil {
		return nil
	}
	k := keyOf(q, logins)
	if k.Digest == "" {
		tagged := c.cache.get(k, recent)
		if tagged == nil || tagged.Digest == "" || !q.WantsSignatures() {
			return tagged
		}
		k.Tag, k.Digest = "", tagged.Digest
	}
	return c.cache.get(k, maxAge)
}

// Fetch implements engine.Images. A fetch goes on when ctx ends, as other requests may share it.
func (c *Client) Fetch(ctx context.Context, queries []image.Query) []*image.Answer {
	answers := make([]*image.Answer, len(queries))
	pending := make([]<-chan singleflight.Result, len(queries))
	for i, q := range queries {
		logins, err := c.credentials.Version(ctx, q.PullSecrets)
		if err != nil {
			answers[i] = &image.Answer{Err: err}
			continue
		}
		k := keyOf(q, logins)
		pending[i] = c.requests.DoChan(fmt.Sprint(k, q.Recent), func() (any, error) { return c.inspect(q, k), nil })
	}
	for i, result := range pending {
		if result != nil {
			answers[i] = await(ctx, result)
		}
	}
	return answers
}

// await prefers an answer that has arrived to a context that has ended.
func await(ctx context.Context, result <-chan singleflight.Result) *image.Answer {
	if len(result) > 0 {
		ctx = context.Background()
	}
	select {
	case r := <-result:
		return r.Val.(*image.Answer)
	case <-ctx.Done():
		return &image.Answer{Err: errSlow}
	}
}

func (c *Client) inspect(q image.Query, k key) *image.Answer {
	repo := &repository{query: q, keychain: c.credentials.Keychain(q.PullSecrets), transport: c.guard.transportFor(q.Hosts)}
	if k.Digest == "" {
		tagged := c.remember(k, recent, repo, repo.resolve)
		if tagged.Digest == "" || !q.WantsSignatures() {
			return tagged
		}
		k.Tag, k.Digest = "", tagged.Digest
	}
	age := maxAge
	if q.Recent {
		age = recent
	}
	answer, _, _ := c.digests.Do(fmt.Sprint(k, age), func() (any, error) {
		return c.remember(k, age, repo, func(ctx context.Context) (*image.Answer, error) {
			found, err := repo.evidence(ctx, k.Digest)
			if err != nil {
				return nil, err
			}
			c.verifications.Add(1)
			return verifyAll(ctx, q.Trust, k.Digest, found)
		}), nil
	})
	return answer.(*image.Answer)
}

type fetchFunc func(context.Context) (*image.Answer, error)

// remember returns an answer of at most that age, or a recent failure, or else fetches one. A failure has a key of its own,
// so that it never replaces an answer.
func (c *Client) remember(k key, age time.Duration, repo *repository, fetch fetchFunc) *image.Answer {
	failure, outage := k, key{Registry: k.Registry, trust: k.trust, failed: true}
	failure.failed = true
	if answer := c.cache.get(k, age); answer != nil {
		return answer
	}
	for _, earlier := range []key{failure, outage} {
		if answer := c.cache.get(earlier, recent); answer != nil {
			return answer
		}
	}
	answer, err := c.fetch(repo, fetch)
	if refusal, refused := errors.AsType[refusal](err); refused {
		answer, err = &image.Answer{Refusal: string(refusal)}, nil
	}
	if err != nil {
		answer, k = &image.Answer{Err: describe(err)}, failure
	}
	// A scan would otherwise wait for a silent registry once for each of its images.
	if err != nil && repo.transport.gotNoAnswer() {
		k = outage
	}
	c.cache.put(k, answer)
	return answer
}

func (c *Client) fetch(repo *repository, fetch fetchFunc) (answer *image.Answer, err error) {
	// The libraries parse what anyone may have pushed, on a goroutine that no HTTP server recovers.
	defer recoverInto(&err)
	release, err := c.queue.enter(repo.query.Registry, repo.transport.names(repo.query.Registry), c.timeout)
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(context.Background(), c.timeout)
	defer cancel()
	return fetch(ctx)
}
