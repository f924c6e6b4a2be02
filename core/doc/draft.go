package doc

import (
	"maps"
	"slices"
)

// Draft is a working copy of a document. It copies a container when it is first written to, and
// leaves the original as it was, so dropping a Draft undoes it.
type Draft struct {
	root   *Value
	series *Series
	gapped []*Value
}

// Series links drafts that one goroutine makes, each from the result of an earlier one. They add keys
// to a map without copying it, so a thousand rules that each add a label take linear time.
type Series struct{ _ byte }

// tail is the length of the longest version of an object, which alone may be extended in place.
type tail struct {
	series *Series
	length int
}

// NewDraft starts a working copy of root. series may be nil.
func NewDraft(root *Value, series *Series) *Draft { return &Draft{root: root, series: series} }

// Value returns the document as it is now. It is final once the Draft is settled and no longer used.
func (d *Draft) Value() *Value { return d.root }

// Root opens the top container for writing.
func (d *Draft) Root() Editor {
	d.root = d.own(d.root)
	return Editor{d.root}
}

// Settle closes the gaps that Drop left.
func (d *Draft) Settle() {
	for _, v := range d.gapped {
		slots, kept := v.extra.lineage.slots, 0
		for i, m := range v.members {
			if m.Value == nil {
				continue
			}
			if v.members[kept] = m; v.kind == List {
				slots[kept] = slots[i]
			}
			kept++
		}
		if v.members = v.members[:kept]; v.kind == List {
			v.extra.lineage.slots = slots[:kept]
		} else {
			v.reindex()
		}
		v.extra.lineage.gapped = false
	}
	d.gapped = d.gapped[:0]
}

func (d *Draft) own(v *Value) *Value {
	kind := v.Kind()
	if v.extra != nil && v.extra.owner == d {
		return v
	}
	c := &struct {
		Value
		extra
	}{}
	c.owner = d
	c.Value = Value{kind: kind, members: v.members, extra: &c.extra}
	if kind == List {
		c.lineage = v.descent()
		c.lineage.slots = slices.Clone(c.lineage.slots)
	} else if v.extra != nil {
		c.index, c.tail = v.extra.index, v.extra.tail
	}
	if c.borrowed = true; c.tail == nil || c.tail.series != d.series {
		Editor{&c.Value}.detach()
	}
	return &c.Value
}

// detach gives the container members of its own.
func (e Editor) detach() {
	x := e.extra
	if !x.borrowed {
		return
	}
	e.members = append(make([]Member, 0, len(e.members)+1), e.members...)
	if x.tail != nil && x.tail.length != len(e.members) {
		e.reindex()
	} else {
		x.index = maps.Clone(x.index)
	}
	x.borrowed, x.tail = false, nil
}

// Editor writes to one container of a Draft.
type Editor struct{ *Value }

// Open opens the container that is member i for writing.
func (e Editor) Open(i int) Editor {
	child := e.extra.owner.own(e.members[i].Value)
	e.Put(i, child)
	return Editor{child}
}

// Put replaces the value of member i.
func (e Editor) Put(i int, v *Value) {
	e.detach()
	e.members[i].Value = v
}

// Set adds or replaces a key of an object.
func (e Editor) Set(key string, v *Value) {
	x := e.extra
	if x.borrowed && (x.tail.length != len(e.members) || e.Find(key) >= 0) {
		e.detach()
	}
	e.set(key, v)
	if x.tail == nil && x.owner.series != nil && len(e.members) > wide/4 {
		x.tail = &tail{series: x.owner.series}
	}
	if x.tail != nil {
		x.tail.length = len(e.members)
	}
}

// Insert adds an item to a list, before position i.
func (e Editor) Insert(i int, v *Value) {
	l := e.numbered()
	l.slots = slices.Insert(l.slots, i, l.next)
	l.next++
	e.members = slices.Insert(e.members, i, Member{Value: v})
}

// Drop removes member i. It leaves an absent value until the Draft is settled, so that removals do
// not shift each other.
func (e Editor) Drop(i int) {
	if e.kind == List {
		e.numbered()
	}
	e.Put(i, nil)
	e.extra.tail = nil
	if !e.extra.lineage.gapped {
		e.extra.lineage.gapped = true
		e.extra.owner.gapped = append(e.extra.owner.gapped, e.Value)
	}
}

func (e Editor) numbered() *lineage {
	l := &e.extra.lineage
	if l.slots == nil {
		l.slots = make([]int32, len(e.members), len(e.members)+1)
		for i := range l.slots {
			l.slots[i] = int32(i)
		}
	}
	return l
}
