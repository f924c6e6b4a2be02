package engine

import (
	"cmp"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// When a rule of the namespace has changed the object after the system's rules, those run once more, so that the namespace
// gains nothing that writing the object by hand would not. This file keeps that second run from doing anything else.

// change is what one rule did.
type change struct {
	rule          *rule.Rule
	before, after *doc.Value
	// again says that a system rule made it in its second run.
	again bool
}

// differsAt reports whether the change reaches any of some paths from $.
func (c change) differsAt(paths [][]string) bool {
	return slices.ContainsFunc(paths, func(keys []string) bool {
		path, inObject := eval.PathInObject(c.after, keys)
		before, after := c.before, c.after
		for ; len(path) > 0 && cmp.Or(before, after).Kind() == doc.Object; path = path[1:] {
			before, after = before.Get(path[0]), after.Get(path[0])
		}
		return inObject && !doc.Equal(before, after)
	})
}

// isUnseenBy reports whether a system rule has not seen the change, and a namespace is to blame for it.
func (c change) isUnseenBy(r *rule.Rule) bool {
	return c.again || !c.rule.Scope.System && c.rule.Tier >= r.Tier
}

// changedSince reports whether such a change reaches any of some paths from $.
func (e *evaluation) changedSince(r *rule.Rule, paths [][]string) bool {
	return slices.ContainsFunc(e.changes, func(c change) bool { return c.isUnseenBy(r) && c.differsAt(paths) })
}

// mayReinvoke leaves out the rules that have nothing new to see, and those that would only repeat a warning.
func (e *evaluation) mayReinvoke(r *rule.Rule) bool {
	hasFailed := func(o Outcome) bool { return o.Rule == r && o.Status == Failed }
	return r.Action == v1beta1.Enforce && (e.changedSince(r, r.Facts.Reads) || e.changedSince(r, r.Facts.Writes)) &&
		!slices.ContainsFunc(e.result.Outcomes, hasFailed)
}

// firstChange returns what a system rule did in its first run, if anything.
func (e *evaluation) firstChange(r *rule.Rule) (first change, found bool) {
	at := slices.IndexFunc(e.changes, func(c change) bool { return c.rule == r })
	if at < 0 {
		return change{}, false
	}
	return e.changes[at], true
}

// isDone reports whether a rule has patched the object, and nothing has touched what it writes since. If it then fails in its
// second run, as one that renames a label does, that says nothing of the object.
func (e *evaluation) isDone(r *rule.Rule) bool {
	_, found := e.firstChange(r)
	return e.reinvoking && found && !e.changedSince(r, r.Facts.Writes)
}

// withoutRepeats takes the result of a rule's second run. If the rule would change its own output again, as one that appends
// does, it keeps only the changes in what the namespace has changed.
func (e *evaluation) withoutRepeats(r *rule.Rule, patched *doc.Value) *doc.Value {
	s := &e.env.Context
	current := s.Object
	first, found := e.firstChange(r)
	if patched == current || !found {
		return patched
	}
	repeats, trial := false, e.beginCharged(r)
	s.Object = first.after
	// A rule that fails on its own output leaves that alone.
	_ = e.within(&trial, func() {
		if len(r.Find(&e.env).Items) > 0 {
			again, err := r.Patch.Apply(&e.env, e.definition.Type)
			repeats = err == nil && !doc.Equal(again, first.after)
		}
	})
	s.Object = current
	if !repeats {
		return patched
	}
	unseen := slices.IndexFunc(e.changes, func(c change) bool { return c.isUnseenBy(r) })
	return onlyWhereChanged(e.changes[unseen].before, current, patched)
}

// onlyWhereChanged returns current with the changes that lead to patched, in the places where it differs from earlier.
func onlyWhereChanged(earlier, current, patched *doc.Value) *doc.Value {
	switch {
	case current == patched || doc.Equal(earlier, current):
		return current
	case !current.IsContainer() || current.Kind() != patched.Kind() || current.Kind() != earlier.Kind():
		return patched
	}
	var members []doc.Member
	isList, position := current.Kind() == doc.List, 0
	for pair := range doc.Pairs(current, patched) {
		was := earlier.Get(pair.Key)
		if isList {
			was = sameItem(earlier, cmp.Or(pair.Was, pair.Now))
		}
		if isList && was == nil && pair.Was != nil && pair.Was.Get("name") == nil && earlier.Len() == current.Len() {
			was = earlier.At(position)
		}
		if pair.Was != nil {
			position++
		}
		value := onlyWhereChanged(was, pair.Was, pair.Now)
		if isList && pair.Was == nil {
			// An item goes in again only if it was there and has been taken out.
			value = nil
			if sameItem(current, pair.Now) == nil && (was != nil || current.Len() < earlier.Len()) {
				value = pair.Now
			}
		}
		if value != nil {
			members = append(members, doc.Member{Key: pair.Key, Value: value})
		}
	}
	if slices.Equal(members, current.Members()) {
		return current
	}
	return doc.Container(current.Kind(), members)
}

func sameItem(list, item *doc.Value) *doc.Value {
	name := item.Get("name")
	return list.At(slices.IndexFunc(list.Members(), func(m doc.Member) bool {
		return name.IsSet() && doc.Equal(name, m.Value.Get("name")) || doc.Equal(item, m.Value)
	}))
}
