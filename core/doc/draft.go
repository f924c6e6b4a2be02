package doc

import (
	"maps"
	"slices"
)

// Draft is a working copy of a document. It copies a container when it is first written to, and
// leaves the original as it was, so dropping a Draft undoes it.
type Draft struct {
	root     *Value
	series   *Series
	withGaps []*Value
}

// Series links drafts that one goroutine makes, each from the result of an earlier one. They add keys
// to a map without copying it, so a thousand rules that each add a label take linear time.
type Series struct {
	// memory is nil unless the series is reused; see Reuse.
	memory *draftMemory
}

// longestVersion is the length of the longest version of an object, which alone may be extended in place.
type longestVersion struct {
	series *Series
	length int
}

// NewDraft starts a working copy of root. series may be nil.
func NewDraft(root *Value, series *Series) *Draft { return &Draft{root: root, series: series} }

// Value returns the document as it is now. It is final once the Draft is settled and no longer used.
func (d *Draft) Value() *Value { return d.root }

// Root opens the top container for writing.
func (d *Draft) Root() Editor {
	d.root = d.editable(d.root)
	return Editor{d.root}
}

// Settle closes the gaps that Drop left.
func (d *Draft) Settle() {
	for _, v := range d.withGaps {
		if v.kind == List {
			ids := v.extra.items.ids[:0]
			for i, m := range v.members {
				if m.Value != nil {
					ids = append(ids, v.extra.items.ids[i])
				}
			}
			v.extra.items.ids = ids
		}
		v.members = slices.DeleteFunc(v.members, func(m Member) bool { return m.Value == nil })
		if v.kind == Object {
			v.reindex()
		}
		v.extra.hasGaps = false
	}
	d.withGaps = d.withGaps[:0]
}

// editable returns the container v if the draft owns it, and otherwise a copy that it owns.
func (d *Draft) editable(v *Value) *Value {
	kind := v.Kind()
	if v.extra != nil && v.extra.owner == d {
		return v
	}
	c := d.series.newContainer(len(v.members))
	c.extra = extra{owner: d, shared: true}
	c.Value = Value{kind: kind, members: v.members, extra: &c.extra}
	if kind == List {
		c.items = v.itemIDs()
		c.items.ids = slices.Clone(c.items.ids)
	} else if v.extra != nil {
		c.index, c.longest = v.extra.index, v.extra.longest
	}
	if c.longest == nil || c.longest.series != d.series {
		Editor{&c.Value}.unshare()
	}
	return &c.Value
}

// unshare gives the container members of its own.
func (e Editor) unshare() {
	x := e.extra
	if !x.shared {
		return
	}
	e.members = append(x.owner.series.newMembers(len(e.members)+1), e.members...)
	if x.longest != nil && x.longest.length != len(e.members) {
		e.reindex()
	} else {
		x.index = maps.Clone(x.index)
	}
	x.shared = false
	x.longest = nil
}

// Editor writes to one container of a Draft.
type Editor struct{ *Value }

// Open opens the container that is member i for writing.
func (e Editor) Open(i int) Editor {
	child := e.extra.owner.editable(e.members[i].Value)
	e.Put(i, child)
	return Editor{child}
}

// Put replaces the value of member i.
func (e Editor) Put(i int, v *Value) {
	e.unshare()
	e.members[i].Value = v
}

// Set adds or replaces a key of an object.
func (e Editor) Set(key string, v *Value) {
	x := e.extra
	if x.shared && (x.longest.length != len(e.members) || e.Find(key) >= 0) {
		e.unshare()
	}
	e.set(key, v)
	if x.longest == nil && x.owner.series != nil && len(e.members) > maxUnindexedKeys/4 {
		x.longest = &longestVersion{series: x.owner.series}
	}
	if x.longest != nil {
		x.longest.length = len(e.members)
	}
}

// Insert adds an item to a list, before position i.
func (e Editor) Insert(i int, v *Value) {
	l := e.assignIDs()
	l.ids = slices.Insert(l.ids, i, l.next)
	l.next++
	e.members = slices.Insert(e.members, i, Member{Value: v})
}

// Drop removes member i. It leaves an absent value until the Draft is settled, so that removals do
// not shift each other.
func (e Editor) Drop(i int) {
	if e.kind == List {
		e.assignIDs()
	}
	e.Put(i, nil)
	e.extra.longest = nil
	if !e.extra.hasGaps {
		e.extra.hasGaps = true
		e.extra.owner.withGaps = append(e.extra.owner.withGaps, e.Value)
	}
}

func (e Editor) assignIDs() *itemIDs {
	l := &e.extra.items
	if l.ids == nil {
		l.ids = make([]int32, len(e.members), len(e.members)+1)
		for i := range l.ids {
			l.ids[i] = int32(i)
		}
	}
	return l
}
