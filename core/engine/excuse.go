package engine

import (
	"fmt"

	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/selector"
)

// excuse returns why an update that breaks a rule gets through all the same, or "". It leaves only
// the new violations in a.items.
func (e *evaluation) excuse(a *attempt) (reason string) {
	with, without := e.addition()
	if e.stored() == nil || with == nil && !a.rule.AllowExisting && !e.isHousekeeping() {
		return ""
	}
	s := &e.env.Scope
	current, fresh := s.Object, a.items
	find := func(object *doc.Value, isStored bool) []selector.Item {
		s.Object, e.refs.judgingStored = object, isStored
		return a.rule.Find(&e.env).Items
	}
	err := e.within(a, func() {
		switch old := find(visible(e.stored()), true); {
		case len(old) == 0:
		case e.isHousekeeping():
			reason = "the stored object breaks the rule too, and the update only does housekeeping"
		case with != nil:
			if added := find(with, false); len(added) <= len(find(without, false)) {
				reason = "the stored object breaks the rule too, and what the request adds does not"
			} else {
				fresh = added
			}
		default:
			existing := map[string]int{}
			for _, violation := range e.violations(a.rule, old) {
				existing[violation]++
			}
			s.Object, e.refs.judgingStored, fresh = current, false, nil
			for i, violation := range e.violations(a.rule, a.items) {
				if existing[violation]--; existing[violation] < 0 && (fresh == nil || a.rule.ForEach != nil) {
					fresh = append(fresh, a.items[min(i, len(a.items)-1)])
				}
			}
			if fresh == nil {
				reason = "the stored object has the same violations, and the rule has allowExisting"
			}
		}
	})
	if s.Object, e.refs.judgingStored = current, false; err != nil {
		return ""
	}
	a.items = fresh
	return reason
}

// violations names each violation of the current object so that it is known again after an update:
// an item of forEach by what it is and its message, and otherwise the results that make a criterion hold.
func (e *evaluation) violations(r *rule.Rule, items []selector.Item) (names []string) {
	if r.ForEach == nil {
		for i := range r.Match.Criteria {
			for _, culprit := range r.Match.Criteria[i].Culprits(&e.env) {
				names = append(names, fmt.Sprint(i, " ", identity(culprit)))
			}
		}
		return names
	}
	for _, item := range items {
		message, _ := e.message(r, item)
		names = append(names, identity(item.Value)+" "+message)
	}
	return names
}

// identity is the name of a map, or a scalar itself. Other items are only counted, so that they can be edited.
func identity(v *doc.Value) string {
	if v.IsContainer() {
		v = v.Get("name")
	}
	return v.Text()
}
