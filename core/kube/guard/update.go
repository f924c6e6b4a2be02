package guard

import (
	"cmp"
	"slices"
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
)

// Update guards the frozen fields of one stored object while rules patch the request that replaces it.
type Update struct {
	requested, stored *doc.Value
	objectType        *schema.Type
	tree              *fieldTree
	// changed holds what the request itself changes, and restored what only looks changed; see FindOldPatches.
	changed, restored []difference
}

// NewUpdate compares a request with the stored object.
func NewUpdate(requested, stored *doc.Value, definition *schema.Definition) *Update {
	u := &Update{requested: requested, stored: stored, objectType: definition.Type}
	u.tree = fieldTreeOf(kube.KindOf(requested).GroupKind(), definition)
	u.changed = u.differences(requested, stored)
	return u
}

// Check judges the change of one rule. It returns the frozen field for which the whole rule must be held back, or nil and
// the object to go on with. That is after, unless the rule patches a new image beside one that the request leaves alone.
func (u *Update) Check(before, after *doc.Value) (allowed *doc.Value, frozenField doc.Pointer) {
	var leftAlone []difference
	patchesNewValue := false
	for _, d := range u.differences(after, before) {
		was, now := d.path.in(before), d.path.in(after)
		switch {
		case doc.Equal(was, now):
		case slices.ContainsFunc(u.restored, d.overlaps):
			if !addsOnly(d.fieldType, d.path.in(u.stored), was, now) {
				return nil, d.path.pointer()
			}
		case slices.ContainsFunc(u.changed, d.isCoveredBy):
			// The API server refuses the patched value only if it would refuse the requested one.
			patchesNewValue = true
		case d.isRunningImage():
			leftAlone = append(leftAlone, d)
		default:
			return nil, d.path.pointer()
		}
	}
	if leftAlone != nil && !patchesNewValue {
		return nil, leftAlone[0].path.pointer()
	}
	for _, d := range leftAlone {
		after = d.path.with(after, d.path.in(before))
	}
	return after, nil
}

// PatchesNewImage reports whether a rule changes an image that the request gives a running Pod.
func (u *Update) PatchesNewImage(before, after *doc.Value) bool {
	return slices.ContainsFunc(u.changed, func(d difference) bool {
		return d.isRunningImage() && !doc.Equal(d.path.in(before), d.path.in(after))
	})
}

// addsOnly reports whether stored has all that changes from before to after. It may have more, such as defaults.
func addsOnly(t *schema.Type, stored, before, after *doc.Value) bool {
	switch {
	case doc.Equal(before, after):
		return true
	case !after.IsContainer() || after.Kind() != stored.Kind():
		return t.Same(stored, after)
	case after.Kind() == doc.List:
		isStored := func(item, storedItem *doc.Value) bool { return addsOnly(t.Child(""), storedItem, nil, item) }
		return len(missingItems(doc.ListOf(missingItems(after, before, doc.Equal)), stored, isStored)) == 0
	}
	return !slices.ContainsFunc(after.Members(), func(m doc.Member) bool {
		return !addsOnly(t.Child(m.Key), t.OrDefault(m.Key, stored.Get(m.Key)), before.Get(m.Key), m.Value)
	})
}

// difference is a field that is not free, and is not as it is stored.
type difference struct {
	path       path
	fieldType  *schema.Type
	mutability mutability
}

func (d difference) overlaps(other difference) bool {
	return doc.Overlap(d.path.pointer(), other.path.pointer())
}

// isCoveredBy reports whether another difference includes this one, and is at least as restricted.
func (d difference) isCoveredBy(other difference) bool {
	return len(d.path) >= len(other.path) && d.overlaps(other) && d.mutability <= other.mutability
}

func (d difference) isRunningImage() bool {
	return d.mutability == requestOnly && d.path[len(d.path)-1].key == "image"
}

// differences compares an object with the stored one. It skips the parts that the object shares with known.
func (u *Update) differences(object, known *doc.Value) []difference {
	c := comparison{Update: u, object: object}
	c.compare(u.tree, difference{fieldType: u.objectType, mutability: free}, u.stored, object, known)
	return c.found
}

type comparison struct {
	*Update
	object *doc.Value
	found  []difference
}

func (c *comparison) compare(node *fieldTree, at difference, stored, value, known *doc.Value) {
	if value == known {
		return
	}
	own := node.constraintFor(c.object, c.stored)
	if own != nil {
		at.mutability = own.mutability
	}
	hasChildren := node != nil && node.children != nil
	if at.mutability == free && !hasChildren || own != nil && own.allows != nil && own.allows(stored, value) {
		return
	}
	t := at.fieldType
	descend := func(s step, stored, value, known *doc.Value) {
		c.compare(node.child(s.key), difference{append(at.path, s), t.Child(s.key), at.mutability}, stored, value, known)
	}
	switch kind := cmp.Or(value, stored).Kind(); {
	case kind == doc.List && (at.mutability == free || haveSameKeys(t, stored, value)):
		for i, item := range stored.Members() {
			s := step{key: strconv.Itoa(i), list: t, item: item.Value}
			descend(s, item.Value, s.in(value), s.in(known))
		}
	// A frozen struct that is added or removed differs as a whole, unless its fields have constraints of their own.
	case kind == doc.Object && (at.mutability == free || stored.Kind() == value.Kind() ||
		stored.Len()+value.Len() > 0 && node.restrictsBelow(c.object, c.stored)):
		for pair := range doc.Pairs(stored, value) {
			if at.mutability != free || node.child(pair.Key) != nil {
				key := pair.Key
				descend(step{key: key}, t.OrDefault(key, pair.Was), t.OrDefault(key, pair.Now), t.OrDefault(key, known.Get(key)))
			}
		}
	case at.mutability != free && !t.Same(stored, value):
		at.path = slices.Clone(at.path)
		c.found = append(c.found, at)
	}
}

// haveSameKeys reports whether two lists name the same items in the same order.
func haveSameKeys(t *schema.Type, stored, list *doc.Value) bool {
	for i, item := range stored.Members() {
		if !t.HasKey(item.Value) || !t.SameItem(item.Value, list.At(i)) {
			return false
		}
	}
	return stored.Len() == list.Len() && stored.Kind() == list.Kind()
}

// path leads to a field of the stored object, and finds the same field in other versions of it.
type path []step

// step is the key of a field, or else the index of a stored item.
type step struct {
	key  string
	list *schema.Type
	item *doc.Value
}

func (s step) position(container *doc.Value) int {
	if s.item == nil {
		return container.Find(s.key)
	}
	at, _ := strconv.Atoi(s.key)
	if s.list.SameItem(s.item, container.At(at)) {
		return at
	}
	return slices.IndexFunc(container.Members(), func(m doc.Member) bool { return s.list.SameItem(s.item, m.Value) })
}

func (s step) in(container *doc.Value) *doc.Value { return container.At(s.position(container)) }

func (p path) in(v *doc.Value) *doc.Value {
	for _, s := range p {
		v = s.in(v)
	}
	return v
}

// with returns v with another value at p, or without one if that is nil.
func (p path) with(v, value *doc.Value) *doc.Value {
	if len(p) == 0 {
		return value
	}
	at := p[0].position(v)
	changed := p[1:].with(v.At(at), value)
	switch {
	case changed == v.At(at) || p[0].item != nil && (at < 0 || changed == nil):
		return v
	case p[0].item == nil:
		return v.With(p[0].key, changed)
	}
	items := slices.Clone(v.Members())
	items[at].Value = changed
	return doc.ListOf(items)
}

func (p path) pointer() doc.Pointer {
	keys := make(doc.Pointer, len(p))
	for i, s := range p {
		keys[i] = s.key
	}
	return keys
}

// WithoutReplicaSetPatch takes back a change to the template or selector of a ReplicaSet that a Deployment owns. The
// Deployment controller knows its ReplicaSet by the template, and would make one after another.
func WithoutReplicaSetPatch(before, after *doc.Value) *doc.Value {
	if !deploymentOwns(before) {
		return after
	}
	for _, path := range [][]string{{"spec", "template"}, {"spec", "selector"}} {
		after = after.WithPath(path, before.Get(path...))
	}
	return after
}
