package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// change says what becomes of one entry of a map or list. The entry is new if was is nil, and is removed if now is nil.
// The changes of a map or list name every old entry once, in order, with the new ones where they are to stand.
type change struct {
	key      string // empty for an item of a list
	was, now *doc.Value
}

// mapChanges keeps every key where it stands, and adds the new ones at the end.
func mapChanges(was, now *doc.Value) []change {
	changes := make([]change, 0, max(was.Len(), now.Len()))
	for _, m := range was.Members() {
		changes = append(changes, change{m.Key, m.Value, now.Get(m.Key)})
	}
	for _, m := range now.Members() {
		if was.Get(m.Key) == nil {
			changes = append(changes, change{key: m.Key, now: m.Value})
		}
	}
	return changes
}

// mergedMapChanges is mapChanges for a map that has << or repeats a key. A merge stays if adding keys
// after it is enough. Otherwise the keys that it brought are written out.
func (ed *editor) mergedMapChanges(n *yaml.Node, was, now *doc.Value) []change {
	changes := make([]change, len(n.Content)/2)
	isRemoved := func(m doc.Member) bool { return now.Get(m.Key) == nil }
	// correct has the keys that later entries set, and whether those give them their new value.
	correct := map[string]bool{}
	for i := range slices.Backward(changes) {
		key, value := n.Content[2*i], n.Content[2*i+1]
		// A part of a document that was converted has no error.
		old, _ := yamldoc.FromNode(value)
		brought, _ := yamldoc.FromNode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, value}})
		changes[i].was = old
		if yamldoc.IsMerge(key) {
			if ed.refersToStale(value) || slices.ContainsFunc(brought.Members(), isRemoved) {
				continue
			}
			changes[i].now = old
		}
		for _, m := range brought.Members() {
			_, overridden := correct[m.Key]
			switch {
			case !overridden && yamldoc.IsMerge(key):
				correct[m.Key] = doc.Equal(m.Value, now.Get(m.Key))
			case !overridden:
				correct[m.Key] = true
				changes[i].now = now.Get(m.Key)
			case doc.Equal(was.Get(m.Key), now.Get(m.Key)):
				changes[i].now = old
			}
		}
	}
	for _, m := range now.Members() {
		if !correct[m.Key] {
			changes = append(changes, change{key: m.Key, now: m.Value})
		}
	}
	return changes
}

// listChanges pairs the items that are equal or have the same name, and those between them by position.
func listChanges(was, now *doc.Value) []change {
	changes := make([]change, 0, max(was.Len(), now.Len()))
	i, j := 0, 0
	pairUpTo := func(wasEnd, nowEnd int) {
		for i < wasEnd || j < nowEnd {
			var c change
			if i < wasEnd {
				c.was = was.At(i)
				i++
			}
			if j < nowEnd {
				c.now = now.At(j)
				j++
			}
			changes = append(changes, c)
		}
	}
	if was.Len() != now.Len() {
		positions := map[string][]int{}
		for at, m := range was.Members() {
			id := identity(m.Value)
			positions[id] = append(positions[id], at)
		}
		for at, m := range now.Members() {
			candidates := positions[identity(m.Value)]
			if next, _ := slices.BinarySearch(candidates, i); next < len(candidates) {
				pairUpTo(candidates[next], at)
				pairUpTo(i+1, j+1)
			}
		}
	}
	pairUpTo(was.Len(), now.Len())
	return changes
}

func identity(item *doc.Value) string {
	if name := item.Get("name"); name.Kind() == doc.String {
		return "name " + name.Text()
	}
	return string(item.JSON())
}
