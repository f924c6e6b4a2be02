package engine

import (
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/rule"
)

// When a rule of the namespace has changed the object after the system's rules, those run once more, so that the namespace
// gains nothing that writing the object by hand would not. This file decides which of them must not.

// change is what a system rule did in its first run.
type change struct {
	rule          *rule.Rule
	before, after *doc.Value
}

// mayReinvoke leaves out the rules that would only repeat a warning.
func (e *evaluation) mayReinvoke(r *rule.Rule) bool {
	hasFailed := func(o Outcome) bool { return o.Rule == r && o.Status == Failed }
	return r.Action == v1beta1.Enforce && !slices.ContainsFunc(e.result.Outcomes, hasFailed)
}

// wouldRepeatItself reports whether a rule's first change is still there, and it would change its own output again, as one
// that appends to a list does. patched is the result of its second run.
func (e *evaluation) wouldRepeatItself(a *attempt, patched *doc.Value) (repeats bool) {
	s := &e.env.Context
	current := s.Object
	first := slices.IndexFunc(e.systemChanges, func(c change) bool { return c.rule == a.rule })
	if patched == current || first < 0 || !isStillThere(e.systemChanges[first].before, e.systemChanges[first].after, current) {
		return false
	}
	s.Object = patched
	defer func() { s.Object = current }()
	third := e.beginCharged(a.rule)
	// A rule that fails on its own output leaves that alone.
	_ = e.within(&third, func() {
		if len(a.rule.Find(&e.env).Items) > 0 {
			again, err := a.rule.Patch.Apply(&e.env, e.definition.Type)
			repeats = err == nil && !doc.Equal(again, patched)
		}
	})
	return repeats
}

// isStillThere reports whether current has any value that was written between before and after. An item counts as long as
// one has its name.
func isStillThere(before, after, current *doc.Value) bool {
	if before == after || after == nil || !after.IsContainer() {
		return after != nil && !doc.Equal(before, after) && doc.Equal(after, current)
	}
	if before.Kind() != after.Kind() {
		before = nil
	}
	for pair := range doc.Pairs(before, after) {
		counterpart := current.Get(pair.Key)
		if after.Kind() == doc.List && !doc.Equal(pair.Was, pair.Now) {
			counterpart = sameItem(current, pair.Now)
			if counterpart != nil && pair.Was == nil {
				return true
			}
		}
		if isStillThere(pair.Was, pair.Now, counterpart) {
			return true
		}
	}
	return false
}

func sameItem(list, item *doc.Value) *doc.Value {
	name := item.Get("name")
	return list.At(slices.IndexFunc(list.Members(), func(m doc.Member) bool {
		return name.IsSet() && doc.Equal(name, m.Value.Get("name")) || doc.Equal(item, m.Value)
	}))
}
