package images

import (
	"container/list"
	"sync"
	"time"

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
	trust string
	// logins is the version of the credentials.
	logins uint64
	failed bool
}

func keyOf(q image.Query, logins uint64) key {
	if q.Digest != "" {
		q.Tag = ""
	}
	return key{Ref: q.Ref, trust: q.ID, logins: logins}
}

type entry struct {
	key    key
	answer *image.Answer
	time   time.Time
	bytes  int
}

// cache drops what was used least recently once it holds more than maxBytes. It does not use k8s.io/utils/lru, which
// would allocate a key for each image of each admission.
type cache struct {
	now      func() time.Time
	maxBytes int

	mu sync.Mutex
	// byUse holds each *entry, the one that was used last in front.
	byUse   list.List
	entries map[key]*list.Element
	bytes   int
}

func newCache() *cache {
	return &cache{now: time.Now, maxBytes: cacheBytes, entries: map[key]*list.Element{}}
}

func (c *cache) get(k key, maxAge time.Duration) *image.Answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.entries[k]
	if found == nil || c.now().Sub(found.Value.(*entry).time) > maxAge {
		return nil
	}
	c.byUse.MoveToFront(found)
	return found.Value.(*entry).answer
}

func (c *cache) put(k key, answer *image.Answer) {
	e := &entry{key: k, answer: answer, time: c.now(), bytes: sizeOf(answer)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.entries[k]; old != nil {
		c.remove(old)
	}
	c.entries[k] = c.byUse.PushFront(e)
	c.bytes += e.bytes
	for c.bytes > c.maxBytes {
		c.remove(c.byUse.Back())
	}
}

func (c *cache) remove(element *list.Element) {
	e := c.byUse.Remove(element).(*entry)
	delete(c.entries, e.key)
	c.bytes -= e.bytes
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
