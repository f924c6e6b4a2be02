package patch

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

// stepSteps is what one step of a path costs of the budget.
const stepSteps = 4

var errMissing = errors.New("there is nothing to replace; use add to create it")

// change is an operation for one result of its select.
type change struct {
	op    v1beta1.PatchOp
	steps []step
	value *doc.Value
	// conforms says that the value is known to fit its place.
	conforms bool
	// oneItem says that the path of a merge ended in -, and that value is a list of the item.
	oneItem bool
	order   order
}

// target is a document that is being patched.
type target struct {
	draft   *doc.Draft
	root    *schema.Type
	budget  *budget.Budget
	guessed *bool

	// input and steps are the memory for one operation, and for the path of one change.
	input render.Input
	steps [12]step
}

var targets = sync.Pool{New: func() any { return new(target) }}

func (t *target) release() {
	*t = target{}
	targets.Put(t)
}

// change checks the path of a change, and makes it.
func (t *target) change(c change) error {
	switch {
	case len(c.steps) == 0 || c.steps[0].key == "":
		return errors.New("the path names no field")
	case c.steps[0].key == eval.RefsKey:
		return errRefs
	}
	return t.apply(c)
}

// removed is the position of a selected item that an earlier operation removed.
const removed = -2

// locate returns the position in container that s names. That is -1, or in a list its length, if
// there is no such member yet. inserting says that s is the last step of an add.
func (t *target) locate(container *doc.Value, s step, inserting bool) int {
	if container.Kind() != doc.List {
		return container.Find(s.key)
	}
	if s.item != nil {
		at := container.Follow(s.item.In, s.item.Position)
		t.budget.Spend(max(at-s.item.Position, s.item.Position-at) / 4)
		if at < 0 {
			return removed
		}
		return at
	}
	at, ok := index(s.key)
	if length := container.Len(); at < 0 && (inserting || length == 0) {
		at += length + 1
	} else if at < 0 {
		at += length
	}
	if !ok || at < 0 || at > container.Len() {
		return -1
	}
	return at
}

func index(key string) (int, bool) {
	if key == "-" {
		return -1, true
	}
	if key == "" || key[0] > '9' {
		return 0, false // most keys, for which Atoi would allocate an error
	}
	n, err := strconv.Atoi(key)
	return n, err == nil
}

// apply makes one change. It first looks for the place, so that a change that does nothing copies nothing.
func (t *target) apply(c change) error {
	if !t.budget.Spend(stepSteps * len(c.steps)) {
		return t.budget.Err()
	}
	var buffer [8]int
	positions, container, containerType := buffer[:0], t.draft.Value(), t.root
	for depth, s := range c.steps {
		last := depth == len(c.steps)-1
		at := t.locate(container, s, last && c.op == v1beta1.OpAdd)
		member := container.At(at)
		switch {
		case at == removed:
			return nil
		case !last && member.IsContainer():
			positions, container, containerType = append(positions, at), member, containerType.Child(s.key)
			continue
		case c.op == v1beta1.OpRemove:
			if last && member != nil {
				t.open(positions).Drop(at)
			}
			return nil
		case c.op == v1beta1.OpReplace && (!last || member == nil):
			return errMissing
		case !last && member.IsSet():
			return fmt.Errorf("%s is %s, not a map or a list", pointer(c.steps[:depth+1]), member.Kind())
		case container.Kind() == doc.List && at < 0:
			return fmt.Errorf("%s is a list of %d items, and has no place %q", pointer(c.steps[:depth]), container.Len(), s.key)
		}
		v, err := create(containerType, c.steps[depth:], &c)
		if err != nil {
			return err
		}
		switch inserting := member == nil || last && c.op == v1beta1.OpAdd; {
		case container.Kind() == doc.List && inserting:
			t.budget.Spend((container.Len() - at) / 16)
			t.open(positions).Insert(at, v)
		case member == nil:
			t.open(positions).Set(s.key, v)
		case !doc.Equal(member, v):
			t.open(positions).Put(at, v)
		}
		break
	}
	return nil
}

func (t *target) open(positions []int) doc.Editor {
	editor := t.draft.Root()
	for _, at := range positions {
		editor = editor.Open(at)
	}
	return editor
}

// create returns the value for steps[0] of a container, such that the remaining steps lead to that of c.
func create(container *schema.Type, steps []step, c *change) (*doc.Value, error) {
	if len(steps) == 1 && c.conforms {
		return c.value, nil
	}
	if len(steps) == 1 {
		return container.Conform(steps[0].key, c.value)
	}
	parent, next := container.Child(steps[0].key), steps[1].key
	at, isIndex := index(next)
	first := isIndex && (at == 0 || at == -1)
	switch form := parent.Form(); {
	case form == schema.List && !first:
		return nil, fmt.Errorf("%q is an empty list, and has no place %q", steps[0].key, next)
	case form == schema.List, form == schema.Unknown && first:
		item, err := create(parent, steps[1:], c)
		return doc.NewList(item), err
	case form == schema.Map, form == schema.Struct, form == schema.Unknown:
		member, err := create(parent, steps[1:], c)
		return doc.NewObject(doc.Member{Key: next, Value: member}), err
	default:
		return nil, fmt.Errorf("%q takes %s, and has no members", steps[0].key, form)
	}
}
