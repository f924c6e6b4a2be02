package stable

import (
	"slices"
	"strconv"
	"strings"

	"dragnet/core/doc"
)

// path leads to a field. A step into a list is "name=NAME" where items have names, as others may come and go
// before the item, and else an index.
type path []string

const byName = "name="

func (p path) child(step string) path { return slices.Concat(p, path{step}) }

// itemStep returns the step to item i of several lists of the same length.
func itemStep(lists []*doc.Value, i int) string {
	step := byName + lists[0].At(i).Get("name").Text()
	if step == byName || slices.ContainsFunc(lists, func(list *doc.Value) bool { return position(list, step) != i }) {
		return strconv.Itoa(i)
	}
	return step
}

// position returns that of the member of v that a step leads to, or -1.
func position(v *doc.Value, step string) int {
	if v.Kind() != doc.List {
		return v.Find(step)
	}
	if name, found := strings.CutPrefix(step, byName); found {
		return slices.IndexFunc(v.Members(), func(item doc.Member) bool { return item.Value.Get("name").Text() == name })
	}
	i, err := strconv.Atoi(step)
	if err != nil || i >= v.Len() {
		return -1
	}
	return i
}

// get returns nil if there is no such field.
func (p path) get(v *doc.Value) *doc.Value {
	for _, step := range p {
		v = v.At(position(v, step))
	}
	return v
}

// replace returns a copy of v with another value in a field, or v if it lacks the field.
func (p path) replace(v, leaf *doc.Value) *doc.Value {
	if len(p) == 0 {
		return leaf
	}
	i := position(v, p[0])
	if i < 0 {
		return v
	}
	members := slices.Clone(v.Members())
	members[i].Value = p[1:].replace(members[i].Value, leaf)
	return doc.Container(v.Kind(), members)
}
