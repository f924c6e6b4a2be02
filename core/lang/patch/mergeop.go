package patch

import (
	"errors"
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// merge makes a merge or default as plain changes.
func (t *target) merge(c change) error {
	last := len(c.steps) - 1
	switch {
	case last < 0 || last == 0 && c.steps[0].key == "":
		if c.value.Kind() != doc.Object {
			return errors.New("only a map can be merged into the whole object")
		}
		c.steps = nil
		return t.mergeMembers(c)
	case last > 0 && c.steps[last].key == "-":
		// Merging into whichever item happens to be last is never what is meant.
		c.steps, c.value, c.oneItem = c.steps[:last], doc.NewList(c.value), true
	}
	return t.mergeAt(c)
}

func (t *target) mergeMembers(c change) error {
	for _, m := range c.value.Members() {
		if err := t.mergeAt(change{op: c.op, steps: append(c.steps, step{key: m.Key}), value: m.Value, order: c.order}); err != nil {
			return fmt.Errorf("%s: %w", m.Key, err)
		}
	}
	return nil
}

func (t *target) mergeAt(c change) error {
	m := merger{keep: c.op == v1beta1.OpDefault, order: c.order, budget: t.budget, guessed: t.guessed}
	current, containerType := t.draft.Value(), t.root
	var displaced []change
	for i, s := range c.steps {
		at := t.locate(current, s, false)
		if at == removed {
			return nil
		}
		for _, other := range containerType.Displaced(current, s.key, c.value) {
			displaced = append(displaced, setTo(append(c.steps[:i:i], step{key: other.Key}), current.Get(other.Key), other.Value))
		}
		current = current.At(at)
		if i < len(c.steps)-1 {
			containerType = containerType.Child(s.key)
		}
	}
	if m.keep && displaced != nil {
		return nil
	}
	key := c.steps[len(c.steps)-1].key
	var merged *doc.Value
	var err error
	switch {
	case current.Kind() == doc.Object && c.value.Kind() == doc.Object:
		// Going key by key edits the draft in place, however often the rule comes back to one map.
		return t.mergeMembers(c)
	case c.oneItem:
		merged, err = m.oneItem(containerType.Child(key), key, current, c.value)
	default:
		merged, err = m.merge(containerType, key, current, c.value)
	}
	if err != nil {
		return err
	}
	for i := 0; i < len(displaced) && merged.IsSet() && c.value.IsSet() && err == nil; i++ {
		err = t.change(displaced[i])
	}
	if err != nil || merged == current {
		return err
	}
	return t.change(setTo(c.steps, current, merged))
}

// oneItem merges a list of one item, and keeps the others whether or not the list has a key.
func (m merger) oneItem(t *schema.Type, key string, current, patch *doc.Value) (*doc.Value, error) {
	if !t.Form().Accepts(patch) || current.IsSet() && current.Kind() != doc.List {
		return nil, errors.New("a path that ends in - needs a list before it")
	}
	if !patch.At(0).IsSet() {
		return current, nil
	}
	named := doc.ListOf(slices.DeleteFunc(slices.Clone(current.Members()), isNameless))
	return m.lists(withKeys(t, key, named, patch), current, patch)
}

// setTo returns the change that turns current into a value, which is nil to remove it.
func setTo(steps []step, current, value *doc.Value) change {
	op := v1beta1.OpReplace
	if current == nil {
		op = v1beta1.OpAdd
	} else if value == nil {
		op = v1beta1.OpRemove
	}
	return change{op: op, steps: steps, value: value, conforms: true}
}
