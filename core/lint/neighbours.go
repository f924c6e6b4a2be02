package lint

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
	"dragnet/core/scope"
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
	wanted, written := map[string]bool{}, map[string]bool{}
	for _, w := range s.wants() {
		for _, at := range w.places {
			if key := lastNamed(at); at.ref == "" && !isIdentity(at.keys.slice()) {
				wanted[key] = true
			}
		}
	}
	for _, o := range s.operations {
		for _, l := range o.leaves {
			for _, at := range l.places {
				// A select is known by its keys up to the first list.
				before, _, _ := strings.Cut(pathKey(at), "\x00"+anyKey)
				key := before[strings.LastIndexByte(before, 0)+1:]
				if written[key] = true; slices.Contains(scope.ContainerLists[:], key) {
					written[scope.Containers] = true
				}
			}
		}
	}
	// Either direction has its own share, so that a crowd of one kind does not hide the other.
	writers, readers, weight := 0, 0, 0
	for other := range installed.Patching(s.Namespace) {
		if other.Tier != s.Tier || other.Name == s.Name && other.Namespace == s.Namespace || weight+other.Weight > maxNeighbourWeight {
			continue
		}
		writes := writers < maxCandidates && len(wanted) > 0 && other.Patch.HasKey(func(key string) bool { return wanted[key] })
		reads := readers < maxCandidates && readsAny(other, written)
		if (writes || reads) && shareNamespace(s.Rule, other, s.systemNamespace) {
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

func readsAny(r *rule.Rule, keys map[string]bool) bool {
	for i := range r.Match.Criteria {
		if c := &r.Match.Criteria[i]; c.Select != nil && !c.Negated() {
			for _, lead := range c.Select.Reads() {
				if len(lead) > 1 && keys[lead[len(lead)-1]] {
					return true
				}
			}
		}
	}
	return false
}
