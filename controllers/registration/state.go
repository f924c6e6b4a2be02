package registration

import (
	"iter"

	"dragnet/core/rule"
)

// State is what is known to be in effect. It is immutable.
type State struct {
	// verdicts holds the rules that the API server and every replica were seen to have.
	verdicts map[*rule.Rule]Verdict
	// others is the verdict on the rest. It is zero while they need only wait.
	others Verdict
}

// Of returns the verdict on a rule, unless that is still to come.
func (s *State) Of(r *rule.Rule) (v Verdict, decided bool) {
	if v, decided = s.verdicts[r]; decided {
		return v, true
	}
	return s.others, s.others != Verdict{}
}

// ChangedSince yields the rules that have a new verdict. If all is true, any other may have one too.
func (s *State) ChangedSince(before *State) (rules iter.Seq[*rule.Rule], all bool) {
	return func(yield func(*rule.Rule) bool) {
		for r, v := range s.verdicts {
			if before.verdicts[r] != v && !yield(r) {
				return
			}
		}
	}, s.others != before.others || s.verdicts == nil && before.verdicts != nil
}
