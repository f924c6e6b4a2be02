package rule

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/pattern"
	"dragnet/core/selector"
)

// Match is a list of criteria that must all hold.
type Match struct {
	// Criteria are in the order in which they are tried: the cheap and the selective first.
	Criteria []Criterion
	// Needs are things that must be true of an object for it to match.
	Needs []Need
}

// Need says that one of a select's results is among Values, or, if there are none, matches Pattern.
// Where a value is a number, a result may be any spelling of it.
type Need struct {
	Select *selector.Select
	// Whole says that a list is one result, rather than one for each item.
	Whole   bool
	Values  []string
	Pattern *pattern.Pattern
}

func compileMatch(specs []v1beta1.Criterion, at *field.Path, scale *selector.Scale) (Match, field.ErrorList) {
	var errs field.ErrorList
	m := Match{Criteria: make([]Criterion, len(specs))}
	for i := 0; i < len(specs) && !scale.Full(); i++ {
		m.Criteria[i].Index = i
		errs = append(errs, m.Criteria[i].compile(&specs[i], at.Index(i), scale)...)
	}
	if len(errs) > 0 || scale.Full() {
		return Match{}, errs
	}
	// The store tests needs ahead of all criteria. Trying theirs first here too means that a rule
	// which it passes over could not have run out of budget on another.
	ranks := make([]int, len(specs))
	for i := range m.Criteria {
		needs := m.Criteria[i].needs()
		m.Needs = append(m.Needs, needs...)
		switch {
		case len(needs) == 0 && !m.Criteria[i].Select.Plain():
			ranks[i] = 2
		case len(needs) > 0 && (!needs[0].Select.Plain() || needs[0].Pattern != nil):
			ranks[i] = 1
		}
	}
	slices.SortStableFunc(m.Criteria, func(a, b Criterion) int { return ranks[a.Index] - ranks[b.Index] })
	return m, nil
}

func (c *Criterion) needs() []Need {
	if c.negate {
		return nil
	}
	var needs []Need
	if c.compares() {
		needs = append(needs, Need{Select: c.Select, Values: c.values, Pattern: c.pattern})
		if !c.Select.Branches() {
			// An expression may be compared with "false".
			return needs
		}
	}
	for _, condition := range c.Select.Conditions() {
		need := Need{Values: condition.Values}
		var err error
		if need.Select, err = selector.Compile(condition.Path); err == nil && need.Values == nil {
			need.Whole = condition.Whole
			need.Pattern, err = pattern.Compile(condition.Pattern)
		}
		if err == nil {
			needs = append(needs, need)
		}
	}
	return needs
}

// Holds reports whether every criterion holds. The verdict means nothing once the budget is spent.
func (m *Match) Holds(env *selector.Env) bool {
	for i := range m.Criteria {
		if holds, _, _ := m.Criteria[i].Judge(env); !holds {
			return false
		}
	}
	return true
}
