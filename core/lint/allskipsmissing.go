package lint

import (
	"slices"

	"dragnet/core/kube/schema"
)

var allSkipsMissing = Check{
	ID:      "all-skips-missing",
	Summary: "matchFor: All is over a field that an item may lack, and passes over such items.",
	Hint:    "select the items that break the rule with a filter, such as [? @.field != value], which takes those that lack it too",
	run: func(p *pass) {
		for _, sel := range p.selects {
			forAll := sel.criterion != nil && sel.criterion.All && sel.Branches()
			if forAll && !p.full() && all(sel.results(), mayBeMissing) && !p.readsElsewhere(sel.whole) {
				p.warn(sel.at(sel.whole), "",
					"an item that lacks %s gives no result, so All passes over it", belowItem(sel.results()[0]))
			}
		}
	},
}

// mayBeMissing reports whether the schema lets the last list item on the way to a place go without it.
func mayBeMissing(at place) bool {
	if at.lost() || !inList(at) || isDefaulted(at) {
		return false
	}
	for k := at.keys; k.key != anyKey; k = k.parent {
		// Validation asks for a container's image, though the type does not.
		optional := k.in.Form() == schema.Struct && !k.in.Requires(k.key) && (k.key != "image" || k.in.Child("imagePullPolicy") == nil)
		if optional || k.in.Form() == schema.Map {
			return true
		}
	}
	return false
}

// belowItem returns the keys after the last list on the way to a place.
func belowItem(at place) place {
	var below place
	for _, key := range at.keys.slice() {
		below = below.down(key, nil)
		if key == anyKey {
			below = place{}
		}
	}
	return below
}

// readsElsewhere reports whether another path leads to the same field or to an optional parent of it,
// which shows that the author has its absence in mind.
func (s *subject) readsElsewhere(p *path) bool {
	if s.partial() || len(s.selects)*s.visits > 100*maxVisits {
		return true
	}
	return slices.ContainsFunc(s.selects, func(sel *selection) bool {
		return slices.ContainsFunc(sel.paths, func(other *path) bool {
			forAll := other == sel.whole && sel.criterion != nil && sel.criterion.All
			return !forAll && anyPair(other.places, p.places, func(a, b place) bool {
				return related(a, b) && a.keys.len() > b.keys.len()-belowItem(b).keys.len()
			})
		})
	})
}
