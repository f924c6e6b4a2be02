package patch

import (
	"cmp"
	"fmt"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/budget"
)

// merger works out merge and default. Both are idempotent.
type merger struct {
	// keep says that what is set stays as it is.
	keep   bool
	budget *budget.Budget
}

// Merged returns an object with the fields of a manifest merged into it, as by op: merge.
func Merged(object, manifest *doc.Value, b *budget.Budget) (*doc.Value, error) {
	return merger{budget: b}.maps(schema.Of(object.Get("apiVersion").Text(), object.Get("kind").Text()), object, manifest)
}

// merge returns member key of a container, which is current, with patch merged into it. It returns
// current itself if nothing changes, and nil to delete it.
func (m merger) merge(container *schema.Type, key string, current, patch *doc.Value) (*doc.Value, error) {
	t := container.Child(key)
	switch kind := patch.Kind(); {
	case !m.budget.Spend(stepSteps):
		return nil, m.budget.Err()
	case kind == doc.Null && !patch.Printed():
		if m.keep {
			return current, nil
		}
		return nil, nil
	case kind == doc.Null && t.Form() != schema.String:
		// A template printed nothing, or the JSON of something missing. That asks for no deletion.
		return current, nil
	case isSource(container, key) && current.Len() > 0 && slices.ContainsFunc(patch.Members(), func(source doc.Member) bool {
		return source.Value.IsSet() && current.Get(source.Key) == nil
	}):
		if m.keep {
			return current, nil
		}
		return m.maps(t, nil, patch)
	case m.keep && current.IsSet() && (current.Kind() != kind || !current.IsContainer()):
		return current, nil
	case kind == doc.Object && t.Form().Accepts(patch):
		return m.maps(t, current, patch)
	case kind == doc.List && t.Form().Accepts(patch):
		if itemKey := mergeKey(t, current, patch); itemKey != "" || key == "tolerations" {
			return m.lists(t, itemKey, current, patch)
		}
		if mergeKey(t, nil, patch) != "" && (!m.keep || !current.IsSet()) {
			// Next time this list merges by name, so it must be what that leaves alone.
			return m.lists(t, "name", nil, patch)
		}
	}
	if m.keep && current.IsSet() {
		return current, nil
	}
	v, err := container.Conform(key, patch)
	if err == nil && doc.Equal(v, current) {
		return current, nil
	}
	return v, err
}

// isSource recognises the valueFrom of a variable, which names exactly one source.
func isSource(container *schema.Type, key string) bool {
	return key == "valueFrom" && container.Form() == schema.Struct
}

func (m merger) maps(t *schema.Type, current, patch *doc.Value) (*doc.Value, error) {
	start := current
	if current.Kind() != doc.Object {
		start = doc.NewObject()
	}
	draft := doc.NewDraft(start, nil)
	for _, member := range patch.Members() {
		before := start.Get(member.Key)
		after, err := m.merge(t, member.Key, before, member.Value)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", member.Key, err)
		case after == nil && before != nil:
			draft.Root().Drop(start.Find(member.Key))
		case after != before:
			draft.Root().Set(member.Key, after)
		}
	}
	if draft.Value() != start {
		m.budget.Spend(2 * start.Len())
	}
	draft.Settle()
	if !current.IsSet() && draft.Value() == start && patch.Len() > 0 {
		// There was only something to delete, so no empty map is left behind.
		return current, nil
	}
	return draft.Value(), nil
}

// mergeKey returns the key by which the items of two lists are told apart, or "".
func mergeKey(t *schema.Type, current, patch *doc.Value) string {
	nameless := func(m doc.Member) bool { return !m.Value.Get("name").IsSet() || m.Value.Get("name").IsContainer() }
	if t.Form() != schema.Unknown || slices.ContainsFunc(patch.Members(), nameless) ||
		current.Kind() == doc.List && slices.ContainsFunc(current.Members(), nameless) {
		return t.MergeKey()
	}
	return "name"
}

// lists merges items by key. An item without one is added unless the list has its equal. Of two in
// the patch with one key, the last counts.
func (m merger) lists(t *schema.Type, key string, current, patch *doc.Value) (*doc.Value, error) {
	if current.Kind() != doc.List {
		current = doc.NewList()
	}
	draft := doc.NewDraft(current, nil)
	alone := make([]*doc.Value, patch.Len())
	for i := range alone {
		var err error
		alone[i], err = (merger{budget: m.budget}).merge(t, "", nil, patch.At(i))
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i, err)
		}
	}
	for i, fresh := range alone {
		list := draft.Value()
		if !m.budget.Spend(2*(list.Len()+len(alone))) || fresh == nil ||
			slices.ContainsFunc(alone[i+1:], func(later *doc.Value) bool { return sameItem(key, fresh, later) }) {
			continue
		}
		found := false
		// A variable may be listed twice, and then the later one counts.
		for at, present := range list.Members() {
			if !sameItem(key, fresh, present.Value) {
				continue
			}
			merged, err := m.item(t, present.Value, patch.At(i))
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i, err)
			}
			found = true
			if merged != present.Value {
				draft.Root().Put(at, merged)
			}
		}
		if !found {
			draft.Root().Insert(list.Len(), fresh)
		}
	}
	return draft.Value(), m.budget.Err()
}

func sameItem(key string, a, b *doc.Value) bool {
	if key == "" || !a.Get(key).IsSet() {
		return doc.Equal(a, b)
	}
	// Ports and spread constraints have a second key, which the Go types name only in comments.
	protocol := func(port *doc.Value) string { return cmp.Or(port.Get("protocol").Text(), "TCP") }
	const when = "whenUnsatisfiable"
	return doc.Equal(a.Get(key), b.Get(key)) &&
		(key == "name" || protocol(a) == protocol(b) && (a.Get(when) == nil || doc.Equal(a.Get(when), b.Get(when))))
}

// item merges one item of a list. The API server refuses a volume with two sources, and a variable
// with value and valueFrom, so one that is there either stays or makes way.
func (m merger) item(list *schema.Type, current, patch *doc.Value) (*doc.Value, error) {
	for _, added := range patch.Members() {
		for _, present := range current.Members() {
			if added.Value.IsSet() && present.Value.IsSet() && !patch.Get(present.Key).IsSet() && list.Excludes(added.Key, present.Key) {
				if m.keep {
					return current, nil
				}
				current = current.Without(present.Key)
			}
		}
	}
	return m.merge(list, "", current, patch)
}
