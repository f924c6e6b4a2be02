package simulate

import (
	"slices"
	"sync"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
)

// Finder answers lookups from lists that never change, each of which has an ID. It indexes a list when a lookup with
// where first reads it. The zero value is ready, and safe for concurrent use.
type Finder[ID comparable] struct {
	// indexes holds a func() positions for each indexID.
	indexes sync.Map
}

type indexID[ID comparable] struct {
	list ID
	rule.IndexID
}

// positions holds, for each key, where the objects that have it are in their list.
type positions map[string][]int

// Find answers a query from the list of that ID. The caller must not change the result.
func (f *Finder[ID]) Find(id ID, list Objects, q engine.Query) []*doc.Value {
	if q.Lookup == nil || q.Lookup.Where == nil {
		return list.Find(q.Namespace, q.Name)
	}
	index := f.index(id, list, q.Lookup.Where)
	var matches []int
	for _, key := range q.Keys {
		matches = append(matches, index[key]...)
	}
	slices.Sort(matches)
	var found Objects
	for _, i := range slices.Compact(matches) {
		found = append(found, list[i])
	}
	return found.Find(q.Namespace, "")
}

func (f *Finder[ID]) index(id ID, list Objects, where *rule.Where) positions {
	key := indexID[ID]{id, where.IndexID}
	build, found := f.indexes.Load(key)
	if !found {
		build, _ = f.indexes.LoadOrStore(key, sync.OnceValue(func() positions {
			index := positions{}
			for i, object := range list {
				for _, key := range where.KeysOf(object) {
					index[key] = append(index[key], i)
				}
			}
			return index
		}))
	}
	return build.(func() positions)()
}
