package patch

import (
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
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
		c.steps, c.value = c.steps[:last], doc.NewList(c.value)
	}
	return t.mergeAt(c)
}

func (t *target) mergeMembers(c change) error {
	for _, m := range c.value.Members() {
		if err := t.mergeAt(change{op: c.op, steps: append(c.steps, step{key: m.Key}), value: m.Value}); err != nil {
			return fmt.Errorf("%s: %w", m.Key, err)
		}
	}
	return nil
}

func (t *target) mergeAt(c change) error {
	current, containerType := t.draft.Value(), t.root
	for i, s := range c.steps {
		at := t.locate(current, s, false)
		if at == removed {
			return nil
		}
		current = current.At(at)
		if i < len(c.steps)-1 {
			containerType = containerType.Child(s.key)
		}
	}
	m, key := merger{c.op == v1beta1.OpDefault, t.budget}, c.steps[len(c.steps)-1].key
	var merged *doc.Value
	var err error
	switch bothMaps := current.Kind() == doc.Object && c.value.Kind() == doc.Object; {
	case bothMaps && containerType.MergeKey() != "":
		merged, err = m.item(containerType, current, c.value)
	case bothMaps && !isSource(containerType, key):
		// Going key by key edits the draft in place, however often the rule comes back to one map.
		return t.mergeMembers(c)
	default:
		merged, err = m.merge(containerType, key, current, c.value)
	}
	if err != nil || merged == current {
		return err
	}
	op := v1beta1.OpReplace
	if current == nil {
		op = v1beta1.OpAdd
	} else if merged == nil {
		op = v1beta1.OpRemove
	}
	return t.change(change{op: op, steps: c.steps, value: merged, conforms: true})
}
