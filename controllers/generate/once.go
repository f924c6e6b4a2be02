package generate

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/controllers/generate/fairqueue"
	"dragnet/core/rule"
)

// With sync: Once, an object that its users have deleted must not come back, and can carry no mark to say so. The rule's
// status has a digest for each output that was made: one of the target's UID, followed by one of the output's name.
const targetDigestLength, madeLength = 8, 12

func shortDigest(value any, length int) string {
	sum := sha256.Sum256(fmt.Append(nil, value))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:length]
}

func madeDigest(t *target, key outputKey) string {
	return shortDigest(t.uid, targetDigestLength) + shortDigest(key.String(), madeLength-targetDigestLength)
}

func parseMade(text string) sets.Set[string] {
	made := sets.New[string]()
	for digest := range slices.Chunk([]byte(text), madeLength) {
		made.Insert(string(digest))
	}
	return made
}

// setOptions has every output looked at again if they have changed.
func (r *ruleState) setOptions(options rule.GenerateOptions) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.options == options {
		return
	}
	r.options = options
	for key := range r.outputs {
		r.enqueue(key, fairqueue.Bulk)
	}
}

// wasMade reports whether an output is left to its users. The caller holds the lock.
func (r *ruleState) wasMade(key outputKey) bool {
	if !r.options.Once {
		return false
	}
	for ref := range r.outputs[key].wantedBy {
		if r.made.Has(madeDigest(r.targets[ref], key)) {
			return true
		}
	}
	return false
}

// noteMade is for an output that exists. The caller holds the lock.
func (r *ruleState) noteMade(key outputKey) {
	if !r.options.Once {
		return
	}
	for ref := range r.outputs[key].wantedBy {
		r.made.Insert(madeDigest(r.targets[ref], key))
	}
}

// madeForStatus forgets what no target wants any longer, and returns the rest. All targets must have been evaluated.
func (r *ruleState) madeForStatus() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.options.Once {
		clear(r.made)
		return ""
	}
	wanted := sets.New[string]()
	for _, t := range r.targets {
		if t.keepsOutputs() {
			wanted.Insert(shortDigest(t.uid, targetDigestLength))
		}
		for key := range t.outputs() {
			wanted.Insert(madeDigest(t, key))
		}
	}
	for digest := range r.made {
		if len(digest) != madeLength || !wanted.HasAny(digest, digest[:targetDigestLength]) {
			r.made.Delete(digest)
		}
	}
	return strings.Join(sets.List(r.made), "")
}
