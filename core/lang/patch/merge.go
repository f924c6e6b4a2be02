package patch

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/budget"
)

// merger works out merge and default. Both are idempotent.
type merger struct {
	// keep says that what is set stays as it is.
	keep   bool
	order  order
	budget *budget.Budget
	// guessed, unless nil, is set when a list of maps is replaced that a CRD could have given keys.
	guessed *bool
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
	case m.keep && current.IsSet() && (current.Kind() != kind || !current.IsContainer()):
		return current, nil
	case kind == doc.Object && t.Form().Accepts(patch):
		return m.maps(t, current, patch)
	case kind == doc.List && t.Form().Accepts(patch):
		if keyed := withKeys(t, key, current, patch); keyed.MergesItems() {
			return m.lists(keyed, current, patch)
		}
		if keyed := withKeys(t, key, nil, patch); keyed.MergesItems() && (!m.keep || !current.IsSet()) {
			// Next time this list merges by name, so it must be what that leaves alone.
			m.noteReplaced(t, current)
			return m.lists(keyed, nil, patch)
		}
	}
	if m.keep && current.IsSet() {
		return current, nil
	}
	v, err := container.Conform(key, patch)
	if err == nil && doc.Equal(v, current) {
		return current, nil
	}
	m.noteReplaced(t, current)
	return v, err
}

func (m merger) noteReplaced(t *schema.Type, current *doc.Value) {
	if m.guessed != nil && t == nil && current.Kind() == doc.List && current.At(0).Kind() == doc.Object {
		*m.guessed = true
	}
}

func (m merger) maps(t *schema.Type, current, patch *doc.Value) (*doc.Value, error) {
	start := current
	if current.Kind() != doc.Object {
		start = doc.NewObject()
	}
	draft := doc.NewDraft(start, nil)
	put := func(key string, v *doc.Value) {
		if v != nil {
			draft.Root().Set(key, v)
		} else {
			draft.Root().Drop(draft.Value().Find(key))
		}
	}
	for _, member := range patch.Members() {
		before := draft.Value().Get(member.Key)
		after, err := m.merge(t, member.Key, before, member.Value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", member.Key, err)
		}
		var displaced []doc.Member
		if after.IsSet() && member.Value.IsSet() {
			displaced = t.Displaced(draft.Value(), member.Key, after)
		}
		if m.keep && displaced != nil {
			continue
		}
		for _, other := range displaced {
			put(other.Key, other.Value)
		}
		if after != before {
			put(member.Key, after)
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

// withKeys returns the type of the list under a key. One of a custom resource that has no known key merges by name, if all items
// have one.
func withKeys(t *schema.Type, key string, current, patch *doc.Value) *schema.Type {
	if current.Kind() != doc.List {
		current = nil
	}
	if t.Form() != schema.Unknown || t.MergesItems() || slices.ContainsFunc(slices.Concat(current.Members(), patch.Members()), isNameless) {
		return t
	}
	switch {
	case patch.At(0).Get("mountPath").IsSet():
		return schema.Of("", "").Child("volumeMounts") // one volume may be mounted twice
	case strings.HasSuffix(key, "Refs") || slices.ContainsFunc(slices.Concat(current.Members(), patch.Members()), isReference):
		return t.AsSet()
	}
	names := sets.New[string]()
	for _, item := range current.Members() {
		names.Insert(item.Value.Get("name").Text())
	}
	if len(names) < current.Len() {
		return t.AsSet()
	}
	return t.KeyedByName()
}

func isNameless(item doc.Member) bool {
	name := item.Value.Get("name")
	return !name.IsSet() || name.IsContainer()
}

// isReference recognises an item whose name is that of another object, and so does not tell it from other items.
func isReference(item doc.Member) bool {
	return slices.ContainsFunc([]string{"kind", "group", "apiGroup", "namespace", "sectionName"}, func(key string) bool {
		return item.Value.Get(key) != nil
	})
}

// lists merges items by key. An item without one is added unless the list has its equal. Of two in
// the patch with one key, the last counts.
func (m merger) lists(t *schema.Type, current, patch *doc.Value) (*doc.Value, error) {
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
	var named []int
	for i, fresh := range alone {
		list, t := draft.Value(), t
		if t.HasKeys() && !t.HasKey(fresh) && fresh.Get("name").IsSet() {
			t = t.KeyedByName() // as for a port that gives only its name
		}
		hasKey := t.HasKey(fresh)
		stepsPerItem := 2
		if !hasKey {
			stepsPerItem += fresh.Count()
		}
		if !m.budget.Spend(budget.Product(stepsPerItem, list.Len()+len(alone))) || fresh == nil ||
			slices.ContainsFunc(alone[i+1:], func(later *doc.Value) bool { return t.SameItem(fresh, later) }) {
			continue
		}
		found := false
		// A variable may be listed twice, and then the later one counts.
		for at, present := range list.Members() {
			if !t.SameItem(fresh, present.Value) {
				continue
			}
			found, named = true, append(named, at)
			if !hasKey {
				break
			}
			merged, err := m.merge(t, "", present.Value, patch.At(i))
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i, err)
			}
			if merged != present.Value {
				draft.Root().Put(at, merged)
			}
		}
		switch {
		case found:
		case m.order == newFirst:
			draft.Root().Insert(list.Len()-current.Len(), fresh)
		default:
			named = append(named, list.Len())
			draft.Root().Insert(list.Len(), fresh)
		}
	}
	if m.order == asApplied {
		return inAppliedOrder(draft.Value(), current.Len(), named), m.budget.Err()
	}
	return draft.Value(), m.budget.Err()
}
