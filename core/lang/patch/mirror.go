package patch

import (
	"cmp"
	"slices"
	"strconv"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// Mirror repeats the changes of one rule in the manifest that an object was made from. The manifest
// lacks defaults and whatever others added, so its list items are found by what they are, not by
// their index.
type Mirror struct {
	draft   *doc.Draft
	leftOut func(doc.Pointer) bool
	failed  bool
}

// NewMirror starts from manifest. It ignores the changes whose path leftOut accepts.
func NewMirror(manifest *doc.Value, series *doc.Series, leftOut func(doc.Pointer) bool) *Mirror {
	return &Mirror{draft: doc.NewDraft(manifest, series), leftOut: leftOut}
}

// Result returns the patched manifest, and whether every change fitted it.
func (m *Mirror) Result() (*doc.Value, bool) { return m.draft.Value(), !m.failed }

// follow must be called before c is applied to object.
func (m *Mirror) follow(c change, object *target) {
	if m == nil || m.failed || m.leftOut(pointer(c.steps)) {
		return
	}
	c.steps = slices.Clone(c.steps)
	live, written, liveType := object.draft.Value(), m.draft.Value(), object.root
	for depth, s := range c.steps {
		inserting := depth == len(c.steps)-1 && c.op == v1beta1.OpAdd
		at := object.locate(live, s, inserting)
		member, place := live.At(at), written.Find(s.key)
		if live.Kind() == doc.List {
			switch {
			case at == removed, member == nil && c.op == v1beta1.OpRemove:
				return
			case inserting && object.search(written, c.value, 0, liveType) >= 0 && object.search(live, c.value, 0, liveType) < 0:
				return
			case inserting && at == 0:
				place = 0
			case member == nil:
				place = written.Len()
			default:
				place = object.search(written, member, at, liveType)
			}
			if place < 0 {
				m.failed = c.op != v1beta1.OpRemove
				return
			}
			c.steps[depth] = step{key: strconv.Itoa(place)}
		}
		live, written, liveType = member, written.At(place), liveType.Child(s.key)
	}
	manifest := target{draft: m.draft, root: object.root, budget: object.budget}
	m.failed = manifest.apply(c) != nil
}

// search finds the item of list that stands for item, looking first at likely.
func (t *target) search(list, item *doc.Value, likely int, listType *schema.Type) int {
	key := cmp.Or(listType.MergeKey(), "name")
	matches := func(m doc.Member) bool {
		t.budget.Spend(stepSteps)
		// Ports may share their key, and differ in name.
		if id := m.Value.Get(key); id != nil {
			return doc.Equal(id, item.Get(key)) && within(m.Value.Get("name"), item.Get("name"))
		}
		return m.Value != nil && within(m.Value, item)
	}
	if matches(doc.Member{Value: list.At(likely)}) {
		return likely
	}
	return slices.IndexFunc(list.Members(), matches)
}

// within reports whether whole has everything that part has.
func within(part, whole *doc.Value) bool {
	if !part.IsContainer() || part.Kind() != whole.Kind() {
		return !part.IsSet() || doc.Equal(part, whole)
	}
	for i, m := range part.Members() {
		other := whole.At(i)
		if part.Kind() == doc.Object {
			other = whole.Get(m.Key)
		}
		if !within(m.Value, other) {
			return false
		}
	}
	return true
}
