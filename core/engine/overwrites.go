package engine

import (
	"maps"
	"slices"
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/redact"
)

// Overwrite is a change of an earlier rule that a rule replaced or undid.
type Overwrite struct {
	// Rule is the earlier one.
	Rule string `json:"rule"`
	// Path is a JSON pointer into the object as the later rule found it.
	Path string `json:"path"`
}

// maxOverwrites is as many of one rule as anyone reads.
const maxOverwrites = 20

// authorship says which rule wrote a value of the object, and which wrote parts of it since.
type authorship struct {
	// rule is empty for what came with the request. It also goes for the parts that have no entry.
	rule string
	// removed says that the rule took this key out.
	removed bool
	parts   map[string]*authorship
}

func (a *authorship) part(step string, value *doc.Value) *authorship {
	if part := a.parts[step]; part != nil {
		return part
	}
	if value == nil {
		return &authorship{}
	}
	return &authorship{rule: a.rule}
}

// overwrites notes the changes of a rule, and returns those of earlier rules that are lost to them.
func (e *evaluation) overwrites(id string, before, after *doc.Value) []Overwrite {
	if e.authors == nil {
		e.authors = &authorship{}
	}
	c := changes{rule: id}
	c.compare(e.authors, before, after, nil)
	return c.lost
}

// changes follows what one rule did.
type changes struct {
	rule string
	lost []Overwrite
}

// compare brings a, which describes before, up to date.
func (c *changes) compare(a *authorship, before, after *doc.Value, path doc.Pointer) {
	switch {
	case before.Kind() == doc.Object && after.Kind() == doc.Object:
		c.objects(a, before, after, path)
	case before.Kind() == doc.List && after.Kind() == doc.List:
		c.lists(a, before, after, path)
	case !doc.Equal(before, after):
		c.lose(a, path, "")
		*a = authorship{rule: c.rule, removed: after == nil}
	}
}

// lose reports the rules that wrote a value or its parts, except the one reported for the whole.
func (c *changes) lose(a *authorship, path doc.Pointer, reported string) {
	if a.rule != "" && a.rule != reported && len(c.lost) < maxOverwrites {
		c.lost = append(c.lost, Overwrite{a.rule, redact.Line(path.String(), tracedSize)})
	}
	for _, step := range slices.Sorted(maps.Keys(a.parts)) {
		if part := a.parts[step]; !part.removed {
			c.lose(part, append(path, step), a.rule)
		}
	}
}

func (c *changes) objects(a *authorship, before, after *doc.Value, path doc.Pointer) {
	if a.parts == nil {
		a.parts = map[string]*authorship{}
	}
	member := func(key string, was, now *doc.Value) {
		if was != now {
			a.parts[key] = a.part(key, was)
			c.compare(a.parts[key], was, now, append(path, key))
		}
	}
	// Most keys keep their position, which spares a search for each.
	stays := func(i int) bool {
		return i < min(before.Len(), after.Len()) && before.Members()[i].Key == after.Members()[i].Key
	}
	for i, m := range before.Members() {
		if stays(i) {
			member(m.Key, m.Value, after.At(i))
		} else {
			member(m.Key, m.Value, after.Get(m.Key))
		}
	}
	for i, m := range after.Members() {
		if !stays(i) && before.Get(m.Key) == nil {
			member(m.Key, nil, m.Value)
		}
	}
}

func (c *changes) lists(a *authorship, before, after *doc.Value, path doc.Pointer) {
	parts := map[string]*authorship{}
	moves, kept := pairItems(before, after)
	for i, j := range moves {
		was, now := before.At(i), after.At(j)
		if was == now && len(a.parts) == 0 {
			continue
		}
		step := strconv.Itoa(i)
		if was == now && a.parts[step] == nil {
			continue
		}
		part := a.part(step, was)
		if was != now {
			c.compare(part, was, now, append(path, step))
		}
		if j >= 0 {
			parts[strconv.Itoa(j)] = part
		}
	}
	for j := range kept {
		if !kept[j] {
			parts[strconv.Itoa(j)] = &authorship{rule: c.rule}
		}
	}
	a.parts = parts
}

// pairItems returns where each item of before is in after, or -1, and which items of after those are.
// It goes by content too, because a rule may write a list anew that still holds the old items.
func pairItems(before, after *doc.Value) (moves []int, kept []bool) {
	moves, kept = slices.Repeat([]int{-1}, before.Len()), make([]bool, after.Len())
	pair := func(i, j int) { moves[i], kept[j] = j, true }
	for i := range moves {
		for _, j := range [...]int{i, i + len(kept) - len(moves)} {
			if moves[i] < 0 && before.At(i) == after.At(j) && !kept[j] {
				pair(i, j)
			}
		}
	}
	for _, identity := range []func(*doc.Value) string{
		func(item *doc.Value) string { return string(item.AppendSortedJSON(nil)) },
		func(item *doc.Value) string { return item.Get("name").Text() },
	} {
		waiting := map[string][]int{}
		for j := range kept {
			if !kept[j] {
				id := identity(after.At(j))
				waiting[id] = append(waiting[id], j)
			}
		}
		for i := 0; i < len(moves) && len(waiting) > 0; i++ {
			if moves[i] >= 0 {
				continue
			}
			if id := identity(before.At(i)); id != "" && len(waiting[id]) > 0 {
				pair(i, waiting[id][0])
				waiting[id] = waiting[id][1:]
			}
		}
	}
	// Following an item may take a pass over the list. Past the bound, items count as replaced.
	const maxFollowed = 1000
	for i, followed := 0, 0; i < len(moves) && followed < maxFollowed; i++ {
		if moves[i] < 0 {
			if j := after.Follow(before, i); j >= 0 && j < len(kept) && !kept[j] {
				pair(i, j)
			}
			followed++
		}
	}
	return moves, kept
}
