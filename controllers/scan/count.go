package scan

import (
	"context"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
)

// workload is what has been counted of an object and of those that belong to it, so that nothing counts twice.
type workload struct {
	judgedFor []*interest
	found     []ruleEffect
	// totals points to the numbers of the summary that have it.
	totals []*int
}

type ruleEffect struct {
	rule   *rule.Rule
	effect Effect
}

type groupKey struct {
	rule, namespace string
	effect          Effect
}

// count takes in the judgement on one item of a list, and passes on the findings that are new.
func (s *scan) count(ctx context.Context, of *job, j *judgement) error {
	// A Generate rule works for each object, whatever it belongs to.
	var alone workload
	for _, f := range j.generated {
		if err := s.countFinding(&alone, f); err != nil {
			return err
		}
	}
	if j.isBuiltInRole {
		s.builtInRoles++
	}
	if !j.judged {
		return nil
	}
	owner := s.workloadOf(ctx, of, j)
	w := s.workloads[owner.ref()]
	if w == nil {
		w = &workload{}
		s.workloads[owner.ref()] = w
		s.summary.Objects++
	}
	s.countChecked(w, of, owner.Namespace)
	for _, f := range j.findings {
		// What has ended says nothing of the next Pod, unless the rule has no template to go by.
		if j.hasEnded && s.judgesKindOf(f.rule, owner) {
			continue
		}
		if owner != j.object {
			f.Object, f.FoundIn = owner, new(j.object)
		}
		if err := s.countFinding(w, f); err != nil {
			return err
		}
	}
	return nil
}

// countChecked counts a workload for each rule that has not met it in an earlier list.
func (s *scan) countChecked(w *workload, of *job, namespace string) {
	if slices.Contains(w.judgedFor, of.interest) {
		return
	}
	for _, r := range s.rulesIn(of, namespace) {
		if !slices.ContainsFunc(w.judgedFor, func(earlier *interest) bool { return earlier.operations[r] != "" }) {
			s.summary.Tallies[r].Checked++
		}
	}
	w.judgedFor = append(w.judgedFor, of.interest)
}

func (s *scan) countFinding(w *workload, f finding) error {
	if slices.Contains(w.found, ruleEffect{f.rule, f.Effect}) {
		return nil
	}
	w.found = append(w.found, ruleEffect{f.rule, f.Effect})
	switch tally := s.summary.Tallies[f.rule]; f.Effect {
	case Patch, Reject:
		tally.Violations++
	case Except:
		tally.Excepted++
	case Error:
		tally.Errors++
	}
	if total := s.summary.totalOf(f.Finding); !slices.Contains(w.totals, total) {
		*total++
		w.totals = append(w.totals, total)
	}
	key := groupKey{f.Rule, f.Object.Namespace, f.Effect}
	group := s.groups[key]
	if group == nil {
		group = &Group{Rule: f.Rule, Action: f.Action, Effect: f.Effect, Namespace: f.Object.Namespace}
		s.groups[key], s.summary.Groups = group, append(s.summary.Groups, group)
	}
	group.Objects++
	if len(group.Examples) < s.Examples {
		group.Examples = append(group.Examples, f.Finding)
	}
	return s.Found(f.Finding)
}

func (s *Summary) totalOf(f Finding) *int {
	switch {
	case f.Effect == Except:
		return &s.Excepted
	case f.Effect == Generate:
		return &s.Generating
	case f.Action != v1beta1.Enforce:
		return &s.Warned
	case f.Effect == Patch:
		return &s.Patched
	case f.Effect == Reject:
		return &s.Rejected
	}
	return &s.Errors
}
