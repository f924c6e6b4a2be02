package engine

import (
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

// allowExisting returns why an update that breaks a rule gets through all the same, or "".
// It leaves only the new violations in a.items.
func (e *evaluation) allowExisting(a *attempt) (reason string, err error) {
	with, _ := e.addition()
	mayKeep := e.allowsExisting(a.rule) || e.isHousekeeping(a.rule)
	if e.stored() == nil || e.req.Scanning || with == nil && !mayKeep && !e.through.sparesOldViolations(a.rule) {
		return "", nil
	}
	reason, err = e.compareViolations(a)
	if reason != "" && mayKeep && with == nil && !e.passesUncompared(a.rule) && e.hasGrown(a.rule, visible(e.stored()), e.env.Context.Object) {
		return "", nil
	}
	return reason, err
}

// passesUncompared reports whether housekeeping gets through whatever it does to the violations. That is not so when a user updates a
// ReplicaSet: that counts as housekeeping because of an owner reference, which anyone can write.
func (e *evaluation) passesUncompared(r *rule.Rule) bool {
	return e.isHousekeeping(r) && (!e.isReplicaSet() || guard.IsController(e.req.UserInfo) || e.isSentByController())
}

// allowsExisting is false for a scan and for a rule that only warns or audits, as those are how old violations get found.
func (e *evaluation) allowsExisting(r *rule.Rule) bool {
	return r.AllowExisting && r.Action == v1beta1.Enforce && !e.req.Scanning
}

// compareViolations is allowExisting for any rule, in an update.
func (e *evaluation) compareViolations(a *attempt) (reason string, err error) {
	with, baselines := e.addition()
	s := &e.env.Context
	current := s.Object
	defer func() { s.Object, e.refs.judgingStored = current, false }()
	find := func(object *doc.Value) []selector.Item {
		s.Object = object
		return a.rule.Find(&e.env).Items
	}
	err = e.within(a, func() {
		e.refs.judgingStored = true
		old := find(visible(e.stored()))
		if len(old) == 0 {
			return
		}
		if e.passesUncompared(a.rule) {
			reason = "the stored object breaks the rule too, and the update only does housekeeping"
			return
		}
		existing := a.rule.Violations(&e.env, old)
		s.Object, e.refs.judgingStored = current, false
		if fresh := e.newItems(a, existing); fresh != nil {
			a.items = fresh
			return
		}
		// An expression names no violations, so what is added is also tried on its own.
		passes := func(object *doc.Value) bool { return len(find(object)) == 0 }
		if with == nil || passes(with) || !slices.ContainsFunc(baselines, passes) {
			reason = "the stored object has the same violations"
		}
	})
	return reason, err
}

func (e *evaluation) newItems(a *attempt, existing []string) (fresh []selector.Item) {
	left := make(map[string]int, len(existing))
	for _, violation := range existing {
		left[violation]++
	}
	for i, violation := range a.rule.Violations(&e.env, a.items) {
		left[violation]--
		if left[violation] >= 0 {
			continue
		}
		if a.rule.ForEach == nil {
			return a.items
		}
		fresh = append(fresh, a.items[i])
	}
	return fresh
}
