package registration

import (
	"iter"

	"dragnet/core/rule"
)

// Condition is a rule's Ready condition.
type Condition struct {
	Ready           bool
	Reason, Message string
}

// State is what is known to be in effect. It is immutable.
type State struct {
	// conditions holds the rules that the API server and every replica were seen to have.
	conditions map[*rule.Rule]Condition
	// others is the condition of the rest. It is zero while they need only wait.
	others Condition
}

// Of returns the condition of a rule, unless that is still to come.
func (s *State) Of(r *rule.Rule) (v Condition, decided bool) {
	if v, decided := s.conditions[r]; decided {
		return v, true
	}
	return s.others, s.others != Condition{}
}

// ChangedSince yields the rules that have a new condition. If all is true, any other may have one too.
func (s *State) ChangedSince(before *State) (rules iter.Seq[*rule.Rule], all bool) {
	return func(yield func(*rule.Rule) bool) {
		for r, v := range s.conditions {
			if before.conditions[r] != v && !yield(r) {
				return
			}
		}
	}, s.others != before.others || s.conditions == nil && before.conditions != nil
}
