package pattern

import (
	"maps"
	"slices"
	"sort"

	"dragnet/core/lang/budget"
)

// Screen finds which of many literals a text holds, in one pass. It is safe for concurrent use.
type Screen struct {
	literals []string
	owners   [][]int
	// starts[b] is the position of the first literal that begins with byte b or a higher one.
	starts [257]int32
}

// NewScreen indexes non-empty literals from Pattern.Required, each with the numbers of its owners.
func NewScreen(owners map[string][]int) *Screen {
	s := &Screen{literals: slices.Sorted(maps.Keys(owners))}
	for _, literal := range s.literals {
		s.owners = append(s.owners, owners[literal])
		s.starts[int(literal[0])+1]++
	}
	for b := 1; b < len(s.starts); b++ {
		s.starts[b] += s.starts[b-1]
	}
	return s
}

// Scan calls found with the owners of each literal in text. It stops early if b is spent.
func (s *Screen) Scan(text string, b *budget.Budget, found func(owners []int)) {
	if !b.Scan(len(text)) {
		return
	}
	text = Fold(text)
	for start := range len(text) {
		// The literals from low to high begin with the depth bytes of text at start.
		low, high := int(s.starts[text[start]]), int(s.starts[int(text[start])+1])
		for depth := 1; low < high; depth++ {
			if len(s.literals[low]) == depth {
				found(s.owners[low])
				low++
			}
			if !b.Spend(1) {
				return
			}
			if low == high || start+depth == len(text) {
				break
			}
			low, high = s.narrow(low, high, depth, text[start+depth])
		}
	}
}

func (s *Screen) narrow(low, high, depth int, next byte) (int, int) {
	first, last := s.literals[low][depth], s.literals[high-1][depth]
	switch {
	case next < first || next > last:
		return 0, 0
	case first == last:
		return low, high
	}
	from := low + sort.Search(high-low, func(i int) bool { return s.literals[low+i][depth] >= next })
	return from, from + sort.Search(high-from, func(i int) bool { return s.literals[from+i][depth] > next })
}
