package patch

import (
	"slices"

	"dragnet/core/doc"
)

// order says where a merge puts the items of a list.
type order uint8

const (
	// newLast and newFirst leave the items that exist in their order.
	newLast order = iota
	newFirst
	// asApplied puts all the items that the value names in its order, as server-side apply does.
	asApplied
)

// inAppliedOrder reorders a merged list, of which the first so many items existed. named holds the positions of the
// items that the value names, in its order. The others stay ahead of the named item that followed them.
func inAppliedOrder(list *doc.Value, existed int, named []int) *doc.Value {
	var positions []int
	next := 0
	takeOthers := func(until int) {
		for ; next < existed && next != until; next++ {
			if !slices.Contains(named, next) {
				positions = append(positions, next)
			}
		}
	}
	for i, position := range named {
		until := existed
		if at := slices.IndexFunc(named[i:], func(later int) bool { return later < existed }); at >= 0 {
			until = named[i+at]
		}
		takeOthers(until)
		positions = append(positions, position)
	}
	takeOthers(existed)
	if slices.IsSorted(positions) {
		return list
	}
	items := make([]*doc.Value, len(positions))
	for i, position := range positions {
		items[i] = list.At(position)
	}
	return doc.NewList(items...)
}
