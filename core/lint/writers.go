package lint

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/render"
	"dragnet/core/rule"
	"dragnet/core/scope"
	"dragnet/core/store"
)

const (
	// maxCandidates bounds the writes that one criterion is compared with, so that the time stays
	// linear in the rules even where thousands write one field.
	maxCandidates = 32
	// maxNeighbourWeight bounds the work on installed rules for one that is written; see rule.Rule.Weight.
	maxNeighbourWeight = 20_000
)

// write is a scalar that a rule puts somewhere.
type write struct {
	*subject
	op   v1beta1.PatchOp
	leaf leaf
	at   place
}

// writers finds writes by their place and value.
type writers map[writeKey][]*write

// writeKey has "*" for the namespace or the value in the lists that hold all.
type writeKey struct {
	tier                   int
	namespace, path, value string
}

// The values of a writeKey. A constant is prefixed with "=".
const (
	anyValue      = "*"
	computedValue = "?"
)

func pathKey(at place) string { return strings.Join(at.keys.slice(), "\x00") }

func (ws writers) add(s *subject) {
	if s.Action != v1beta1.Enforce {
		return
	}
	for _, o := range s.operations {
		for _, l := range o.leaves {
			for _, at := range l.places {
				if !l.value.IsSet() || at.ref != "" || at.lost() || at.keys == nil {
					continue
				}
				value := computedValue
				if l.value != render.Computed {
					value = "=" + textAt(l.value, at)
				}
				w, path := &write{s, o.Op, l, at}, pathKey(at)
				for _, namespace := range []string{s.Namespace, v1beta1.AllNamespaces} {
					ws.put(writeKey{s.Tier, namespace, path, value}, w)
					ws.put(writeKey{s.Tier, namespace, path, anyValue}, w)
				}
			}
		}
	}
}

// put keeps one write for each value in a rule, whatever its kinds.
func (ws writers) put(key writeKey, w *write) {
	if list := ws[key]; len(list) < maxCandidates && (len(list) == 0 || list[len(list)-1].leaf.site != w.leaf.site || list[len(list)-1].subject != w.subject) {
		ws[key] = append(list, w)
	}
}

// find returns a write that reader depends on for w, or nil.
func (ws writers) find(reader *subject, w want) *write {
	namespaces := []string{reader.Namespace, reader.systemNamespace}
	if reader.Namespace == reader.systemNamespace {
		namespaces[1] = v1beta1.AllNamespaces
	}
	values := []string{anyValue}
	if w.need.Values != nil {
		values[0] = computedValue
		for _, value := range w.need.Values {
			values = append(values, "="+value)
		}
	}
	last := ""
	for _, at := range w.places {
		path := pathKey(at)
		if at.ref != "" || path == last {
			continue
		}
		last = path
		for _, namespace := range namespaces {
			for _, value := range values {
				if !reader.affords(0) {
					return nil
				}
				for _, by := range ws[writeKey{reader.Tier, namespace, path, value}] {
					if dependsOn(reader, w, by) {
						return by
					}
				}
			}
		}
	}
	return nil
}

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
		if other.Tier != s.Tier || other.ID() == s.ID() || weight+other.Weight > maxNeighbourWeight {
			continue
		}
		writes, reads := writers < maxCandidates && writesAny(other, wanted), readers < maxCandidates && readsAny(other, written)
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

func writesAny(r *rule.Rule, keys map[string]bool) bool {
	if len(keys) == 0 {
		return false
	}
	for key := range r.Patch.Keys() {
		if keys[key] {
			return true
		}
	}
	return false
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
