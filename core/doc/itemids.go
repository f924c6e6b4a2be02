package doc

// itemIDs records where the items of an edited list came from. Each item has an ID, which it keeps
// when it moves or is replaced.
type itemIDs struct {
	base *Value  // the list before any edit
	ids  []int32 // nil while the ID of each item is its position
	next int32   // the ID of the next new item
}

func (v *Value) itemIDs() itemIDs {
	if v.extra != nil && v.extra.items.base != nil {
		return v.extra.items
	}
	return itemIDs{base: v, next: int32(len(v.members))}
}

func (l *itemIDs) id(i int) int32 {
	if l.ids == nil {
		return int32(i)
	}
	return l.ids[i]
}

// Follow returns the position in the list v of item i of the list earlier, or -1 if it was removed.
// If v is not an edited copy of earlier, that is i.
func (v *Value) Follow(earlier *Value, i int) int {
	now, then := v.itemIDs(), earlier.itemIDs()
	if now.base != then.base {
		return i
	}
	id := then.id(i)
	// Items seldom move far, so look outwards from where this one was.
	for step := 0; i+step < len(v.members) || i-step >= 0; step++ {
		for _, at := range [...]int{i + step, i - step} {
			if at >= 0 && at < len(v.members) && now.id(at) == id {
				return at
			}
		}
	}
	return -1
}
