package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// maxNeighbourWeight bounds the work on installed rules for one that is written; see rule.Rule.Weight.
const maxNeighbourWeight = 20_000

// neighbours picks the installed rules that may depend on s, or s on them, by the keys that they
// mention. That is cheap enough to do for all rules whenever one is written.
func (s *subject) neighbours(installed *store.Snapshot) (found []*rule.Rule) {
	if s.Type != v1beta1.TypePatch {
		return nil
	}
	wanted, written := sets.New[string](), sets.New[string]()
	for _, w := range s.wants() {
		for _, at := range w.places {
			if key := lastNamed(at); at.ref == "" && !isIdentity(at.keys.slice()) {
				wanted.Insert(key)
			}
		}
	}
	for _, o := range s.operations {
		for _, l := range o.leaves {
			for _, at := range l.places {
				// A select is known by its keys up to the first list.
				before, _, _ := strings.Cut(pathKey(at), "\x00"+anyKey)
				key := before[strings.LastIndexByte(before, 0)+1:]
				if written.Insert(key); slices.Contains(eval.ContainerLists[:], key) {
					written.Insert(eval.Containers)
				}
			}
		}
	}
	// Either direction has its own share, so that a crowd of one kind does not hide the other.
	writers, readers, weight := 0, 0, 0
	for other := range installed.Patching(s.Namespace) {
		if other.Tier != s.Tier {
			continue
		}
		writes := writers < maxCandidates && other.Patch.HasKey(wanted.Has)
		reads := readers < maxCandidates && slices.ContainsFunc(other.Facts.Reads, func(keys []string) bool {
			return len(keys) > 1 && written.Has(keys[len(keys)-1])
		})
		if (writes || reads) && other.ID() != s.ID() && weight+other.Weight <= maxNeighbourWeight && shareNamespace(s.Rule, other, s.systemNamespace) {
			if found, weight = append(found, other), weight+other.Weight; writes {
				writers++
			} else {
				readers++
			}
		}
	}
	return found
}

// isIdentity is true of the fields that most rules ask for, and that none writes.
func isIdentity(keys []string) bool {
	path := strings.Join(keys, ".")
	return path == "kind" || path == "apiVersion" || path == "metadata.name" || path == "metadata.namespace"
}
