package doc

// lineage records where the items of an edited list came from. Each item has a slot number, which
// it keeps when it moves or is replaced.
type lineage struct {
	base   *Value  // the list before any edit
	slots  []int32 // nil while each item is at the position of its number
	next   int32   // the number of the next new item
	gapped bool    // members were dropped since the Draft was last settled
}

func (v *Value) descent() lineage {
	if v.extra != nil && v.extra.lineage.base != nil {
		return v.extra.lineage
	}
	return lineage{base: v, next: int32(len(v.members))}
}

func (l *lineage) slot(i int) int32 {
	if l.slots == nil {
		return int32(i)
	}
	return l.slots[i]
}

// Follow returns the position in the list v of item i of the list earlier, or -1 if it was removed.
// If v is not an edited copy of earlier, that is i.
func (v *Value) Follow(earlier *Value, i int) int {
	now, then := v.descent(), earlier.descent()
	if now.base != then.base {
		return i
	}
	slot := then.slot(i)
	// Items seldom move far, so look outwards from where this one was.
	for step := 0; i+step < len(v.members) || i-step >= 0; step++ {
		for _, at := range [...]int{i + step, i - step} {
			if at >= 0 && at < len(v.members) && now.slot(at) == slot {
				return at
			}
		}
	}
	return -1
}
