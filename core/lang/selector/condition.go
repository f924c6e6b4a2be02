package selector

import (
	"slices"
	"strings"

	"dragnet/core/doc"
)

// Condition is something that must hold for a select to be true or to have a result. It lets the
// store pass over rules that cannot match, and the registration leave out their kinds.
type Condition struct {
	// Path is the source of a select.
	Path string
	// Whole says that Path does not branch, and that its value counts as one result even if it is a list.
	Whole bool
	// A result of Path equals one of Values, or, if there are none, matches Pattern.
	Values  []string
	Pattern string
}

// implied returns the conditions of terms joined by operators.
func implied(terms []term, operators []string) []Condition {
	if slices.Contains(operators, "??") {
		return nil
	}
	if i := slices.Index(operators, "||"); i >= 0 {
		return either(implied(terms[:i+1], operators[:i]), implied(terms[i+1:], operators[i+1:]))
	}
	if i := slices.Index(operators, "&&"); i >= 0 {
		return append(implied(terms[:i+1], operators[:i]), implied(terms[i+1:], operators[i+1:])...)
	}
	if len(operators) == 1 {
		return compared(terms[0], operators[0], terms[1])
	}
	if len(operators) == 0 && terms[0].source == "" {
		return slices.Clone(terms[0].conditions)
	}
	// To the operators, a path with filters is true even when its list of results is empty.
	return nil
}

func compared(left term, operator string, right term) []Condition {
	if operator == "==" && left.literal != nil {
		left, right = right, left
	}
	if left.source == "" || left.shape.branches || right.literal == nil {
		return nil
	}
	c := Condition{Path: left.source, Whole: true}
	switch {
	case operator == "==" && !right.literal.IsContainer():
		c.Values = []string{right.literal.Text()}
	case operator == "in" && right.literal.Len() > 0:
		for _, m := range right.literal.Members() {
			c.Values = append(c.Values, m.Value.Text())
		}
	case operator == "=~" && right.literal.Kind() == doc.String:
		c.Pattern = right.literal.Text()
	default:
		return nil
	}
	return []Condition{c}
}

// either keeps the paths that both alternatives compare with values.
func either(left, right []Condition) []Condition {
	var both []Condition
	for _, a := range left {
		i := slices.IndexFunc(right, func(b Condition) bool { return b.Path == a.Path && b.Values != nil })
		if a.Values != nil && i >= 0 {
			a.Values = slices.Concat(a.Values, right[i].Values)
			both = append(both, a)
		}
	}
	return both
}

// lifted turns the conditions of a filter into conditions on all the items that it chooses from.
func lifted(prefix string, conditions []Condition) []Condition {
	var outer []Condition
	for _, c := range conditions {
		if rest, ok := strings.CutPrefix(c.Path, "@"); ok {
			c.Path, c.Whole = prefix+"[*]"+rest, false
		}
		outer = append(outer, c)
	}
	return outer
}
