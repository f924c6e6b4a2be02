package doc

import (
	"iter"
	"slices"
)

// Pair is a member of a container before and after a change. Was is nil for a new member, and Now for a removed one.
type Pair struct {
	// Key is empty for an item of a list.
	Key      string
	Was, Now *Value
}

// Pairs yields each member of two versions of a container once: the old ones in their order, with the new ones where they
// stand in a list, or at the end of a map. Items go together if they are equal or have the same name, and those between
// them by position.
func Pairs(was, now *Value) iter.Seq[Pair] {
	if now.Kind() == List {
		return slices.Values(pairItems(was, now))
	}
	return func(yield func(Pair) bool) {
		for i, m := range was.Members() {
			if !yield(Pair{m.Key, m.Value, now.matchingMember(i, m.Key)}) {
				return
			}
		}
		for i, m := range now.Members() {
			if was.matchingMember(i, m.Key) == nil && !yield(Pair{Key: m.Key, Now: m.Value}) {
				return
			}
		}
	}
}

func pairItems(was, now *Value) (pairs []Pair) {
	i, j := 0, 0
	pairUpTo := func(wasEnd, nowEnd int) {
		for i < wasEnd || j < nowEnd {
			var p Pair
			if i < wasEnd {
				p.Was = was.At(i)
				i++
			}
			if j < nowEnd {
				p.Now = now.At(j)
				j++
			}
			pairs = append(pairs, p)
		}
	}
	if was.Len() != now.Len() {
		positions := map[string][]int{}
		for at, m := range was.Members() {
			id := identity(m.Value)
			positions[id] = append(positions[id], at)
		}
		for at, m := range now.Members() {
			candidates := positions[identity(m.Value)]
			if next, _ := slices.BinarySearch(candidates, i); next < len(candidates) {
				pairUpTo(candidates[next], at)
				pairUpTo(i+1, j+1)
			}
		}
	}
	pairUpTo(was.Len(), now.Len())
	return pairs
}

func identity(item *Value) string {
	if name := item.Get("name"); name.Kind() == String {
		return "name " + name.Text()
	}
	return string(item.JSON())
}
