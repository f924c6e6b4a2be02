package lint

import (
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/render"
)

// maxCandidates bounds the writes that one criterion is compared with, so that the time stays linear
// in the rules even where thousands write one field.
const maxCandidates = 32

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
				candidates := ws[writeKey{reader.Tier, namespace, path, value}]
				if !reader.affords(len(candidates) * (1 + len(reader.Match.Needs))) {
					return nil
				}
				for _, by := range candidates {
					if dependsOn(reader, w, by) {
						return by
					}
				}
			}
		}
	}
	return nil
}
