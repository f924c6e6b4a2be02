package rule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/selection"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/pattern"
	"dragnet/core/lang/selector"
)

// Match is a list of criteria that must all hold.
type Match struct {
	// Criteria are in the order in which they are tried: the cheap and the selective first.
	Criteria []Criterion
	// Needs are things that must be true of an object for it to match.
	Needs []Need
}

// Need says that one of a select's results is among Values, or, if there are none, matches Pattern.
// Where a value is a number, a result may be any spelling of it, such as 500m for 0.5.
type Need struct {
	Select *selector.Select
	// Whole says that a list is one result, rather than one for each item.
	Whole   bool
	Values  []string
	Pattern *pattern.Pattern
}

func (c *compiler) compileMatch() {
	if c.forEach() != "" {
		c.ForEach = c.Select(c.at.Child("forEach"), c.forEach(), false)
	} else if len(c.spec.Match) == 0 {
		c.Report(field.Required(c.at.Child("match"), "a rule needs at least one criterion"))
	}
	c.Match = c.compileCriteria(c.spec.Match, c.at.Child("match"))
	c.Match.Needs = append(c.Match.Needs, c.namespaceNeeds()...)
}

// namespaceNeeds lets the store index the rule by the labels that its namespaceSelector asks for.
func (c *compiler) namespaceNeeds() (needs []Need) {
	if c.Scope.selector == nil {
		return nil
	}
	requirements, _ := c.Scope.selector.Requirements()
	for _, r := range requirements {
		if (r.Operator() == selection.Equals || r.Operator() == selection.In) && r.Key() != corev1.LabelMetadataName {
			label := selector.PathOf(eval.RefsKey, eval.Namespace, "metadata", "labels", r.Key())
			needs = append(needs, Need{Select: label, Values: r.ValuesUnsorted()})
		}
	}
	return needs
}

func (c *compiler) compileCriteria(specs []v1beta1.Criterion, at *field.Path) Match {
	m := Match{Criteria: make([]Criterion, len(specs))}
	for i := 0; i < len(specs) && !c.Full(); i++ {
		m.Criteria[i] = c.compileCriterion(&specs[i], at.Index(i))
		m.Criteria[i].Index = i
	}
	if len(c.Errors) > 0 {
		return Match{}
	}
	// The store tests needs ahead of all criteria. Trying theirs first here too means that a rule
	// which it passes over could not have failed on another. What can fail outright comes last.
	ranks := make([]int, len(specs))
	for i := range m.Criteria {
		k := &m.Criteria[i]
		needs := k.Needs()
		m.Needs = append(m.Needs, needs...)
		switch {
		case readsOnlyType(k.Select):
			ranks[i] = -1 // the registration leaves out what fails these
		case k.CEL != nil || !k.Select.Shared():
			ranks[i] = 3
		case len(needs) == 0 && !k.Select.Plain():
			ranks[i] = 2
		case len(needs) > 0 && (!needs[0].Select.Plain() || needs[0].Pattern != nil):
			ranks[i] = 1
		}
	}
	slices.SortStableFunc(m.Criteria, func(a, b Criterion) int { return ranks[a.Index] - ranks[b.Index] })
	return m
}

func (c *Criterion) celNeeds() (needs []Need) {
	for _, condition := range c.CEL.TypeConditions(!c.Negate) {
		need := Need{Select: selector.PathOf(condition.Field)}
		var err error
		if condition.Patterns == nil {
			need.Values = condition.Values
		} else {
			need.Pattern, err = pattern.Compile(condition.Pattern())
		}
		if err == nil {
			needs = append(needs, need)
		}
	}
	return needs
}

// Needs returns what must be true of an object for the criterion to hold.
func (c *Criterion) Needs() []Need {
	if c.CEL != nil {
		return c.celNeeds()
	}
	if c.Negate {
		return nil
	}
	var needs []Need
	if c.Compares() && c.Select.Shared() {
		needs = append(needs, Need{Select: c.Select, Values: c.Values, Pattern: c.Pattern})
	}
	if c.Compares() && !c.Select.Branches() {
		// An expression may be compared with "false".
		return needs
	}
	for _, condition := range c.Select.Conditions() {
		need := Need{Select: condition.Path, Values: condition.Values}
		var err error
		if need.Values == nil {
			need.Whole = condition.Whole
			need.Pattern, err = pattern.Compile(condition.Pattern)
		}
		if err == nil && need.Select.Shared() {
			needs = append(needs, need)
		}
	}
	return needs
}

// holds judges the criteria on the item of forEach, or else all the others.
func (m *Match) holds(env *selector.Env, perItem bool) bool {
	for i := range m.Criteria {
		if c := &m.Criteria[i]; c.PerItem == perItem {
			if holds, _, _ := c.Judge(env); !holds {
				return false
			}
		}
	}
	return true
}
