package images

import (
	"sync"
	"time"

	"k8s.io/utils/lru"

	"dragnet/core/image"
)

const (
	// cacheBytes holds some 30,000 digests with a signature each, or 3,000 with provenance.
	cacheBytes = 48 << 20
	// These estimate the memory of an entry, of a signature, and of a JSON value.
	entryBytes, signatureBytes, valueBytes = 1024, 256, 100
)

// key holds all that an answer depends on. Its Ref has either a tag or a digest.
type key struct {
	image.Ref
	trust, logins string
	failed        bool
}

func keyOf(q image.Query, logins Logins) key {
	if q.Digest != "" {
		q.Tag = ""
	}
	return key{Ref: q.Ref, trust: q.ID, logins: logins.Version}
}

type entry struct {
	answer *image.Answer
	time   time.Time
	bytes  int
}

// cache drops what was used least recently once it holds more than maxBytes.
type cache struct {
	now      func() time.Time
	maxBytes int
	entries  *lru.Cache
	// mu guards bytes. Readers need only the lock of entries.
	mu    sync.Mutex
	bytes int
}

func newCache() *cache {
	c := &cache{now: time.Now, maxBytes: cacheBytes}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, value any) { c.bytes -= value.(*entry).bytes })
	return c
}

func (c *cache) get(k key, maxAge time.Duration) *image.Answer {
	value, found := c.entries.Get(k)
	if !found || c.now().Sub(value.(*entry).time) > maxAge {
		return nil
	}
	return value.(*entry).answer
}

func (c *cache) put(k key, answer *image.Answer) {
	e := &entry{answer: answer, time: c.now(), bytes: sizeOf(answer)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, found := c.entries.Get(k); found {
		c.bytes -= old.(*entry).bytes
	}
	c.entries.Add(k, e)
	c.bytes += e.bytes
	for c.bytes > c.maxBytes {
		c.entries.RemoveOldest()
	}
}

func sizeOf(answer *image.Answer) int {
	size := entryBytes
	for _, s := range answer.Signed {
		size += signatureBytes + len(s.By.Issuer) + len(s.By.Subject) + len(s.PredicateType)
		if s.Statement != nil {
			size += s.Statement.Size() + valueBytes*s.Statement.Count()
		}
	}
	for _, invalid := range answer.Invalid {
		size += signatureBytes + len(invalid.PredicateType) + len(invalid.Reason)
	}
	return size
}
