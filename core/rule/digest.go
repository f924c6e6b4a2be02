package rule

import (
	"hash/maphash"
	"sync/atomic"
)

// Digest is a Bloom filter of keys. It lets lint pass over thousands of rules without following their pointers.
type Digest uint64

var digestSeed = maphash.MakeSeed()

// DigestOf returns the digest of one key.
func DigestOf(key string) Digest {
	h := maphash.String(digestSeed, key)
	return 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63)
}

// MayHold reports whether d may have the keys of other.
func (d Digest) MayHold(other Digest) bool { return d&other == other }

// digests are worked out when first asked for, so that compiling does not pay. Zero stands for not yet.
// They are plain integers so that a Rule can still be copied.
type digests struct{ writes, tests uint64 }

// Digests sums up the keys of WritesKey and of TestsKey.
func (r *Rule) Digests() (writes, tests Digest) {
	return digest(&r.digests.writes, r.WritesKey), digest(&r.digests.tests, r.TestsKey)
}

func digest(memo *uint64, hasKey func(func(string) bool) bool) Digest {
	if atomic.LoadUint64(memo) == 0 {
		sum := Digest(1)
		hasKey(func(key string) bool { sum |= DigestOf(key); return false })
		atomic.StoreUint64(memo, uint64(sum))
	}
	return Digest(atomic.LoadUint64(memo))
}

// WritesKey reports whether a constant key in the paths or values of the patch passes a test.
func (r *Rule) WritesKey(test func(string) bool) bool { return r.Patch.HasKey(test) }

// TestsKey is WritesKey for the last of the leading keys of each path, below the top level, in the
// criteria that are not negated.
func (r *Rule) TestsKey(test func(string) bool) bool {
	for i := range r.Match.Criteria {
		if c := &r.Match.Criteria[i]; c.Select != nil && !c.negate {
			for _, lead := range c.Select.Reads() {
				if len(lead) > 1 && test(lead[len(lead)-1]) {
					return true
				}
			}
		}
	}
	return false
}
