package rule

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/pattern"
	"dragnet/core/lang/selector"
)

// Criterion is one compiled entry of match. It has either Select or CEL.
type Criterion struct {
	// Index is its place in the rule as written.
	Index  int
	Select *selector.Select
	CEL    *celexpr.Expression
	// PerItem says that it reads the item of forEach.
	PerItem bool

	// A result must be among Values, which are sorted, or else match Pattern. With neither, any result but false will do.
	Values  []string
	Pattern *pattern.Pattern
	// All is matchFor: All.
	All, Negate bool
}

func (c *compiler) compileCriterion(spec *v1beta1.Criterion, at *field.Path) Criterion {
	k := Criterion{All: spec.MatchFor == v1beta1.MatchAll, Negate: spec.Negate}
	optional(c, at.Child("matchFor"), spec.MatchFor, v1beta1.MatchAny, v1beta1.MatchAll)
	if spec.MatchRegex != nil {
		k.Pattern = c.pattern(at.Child("matchRegex"), *spec.MatchRegex)
	}
	switch {
	case spec.MatchValue != nil:
		k.Values, k.Pattern = []string{*spec.MatchValue}, nil
	case len(spec.MatchValues) > 0:
		k.Values, k.Pattern = slices.Sorted(slices.Values(spec.MatchValues)), nil
	}
	switch {
	case spec.CEL != "" && (spec.Select != "" || k.Compares()):
		c.Report(field.Forbidden(at.Child("cel"), "a criterion with cel has no select, matchValue, matchValues or matchRegex"))
	case spec.CEL != "":
		k.CEL = c.Variables.CompileField(&c.Unit, at.Child("cel"), spec.CEL, celexpr.Bool, c.forEach() != "")
		k.PerItem = k.CEL != nil && c.forEach() != "" && k.CEL.ItemReads() != nil
	case spec.Select == "":
		c.Report(field.Required(at.Child("select"), "a criterion needs a select, such as $.kind, or cel"))
	default:
		k.Select = c.Select(at.Child("select"), spec.Select, c.forEach() != "")
		k.PerItem = k.Select != nil && k.Select.UsesItem()
	}
	return k
}

// Compares reports whether the criterion has matchValue, matchValues or matchRegex.
func (c *Criterion) Compares() bool { return c.Values != nil || c.Pattern != nil }

// Judge returns the verdict, what the select yielded, and its type error, which counts as no
// result. The verdict means nothing once the budget is spent.
func (c *Criterion) Judge(env *selector.Env) (holds bool, selected *doc.Value, typeError error) {
	if c.CEL != nil {
		holds = c.CEL.Holds(&env.Context)
		return holds != c.Negate, doc.NewBool(holds), nil
	}
	selected, typeError = c.Select.Value(env)
	return c.accepts(selected, &env.Context.Budget) != c.Negate, selected, typeError
}

// Reads returns the paths from $ that the criterion follows; see Facts.
func (c *Criterion) Reads() [][]string {
	if c.CEL == nil {
		return c.Select.Reads()
	}
	return c.CEL.Paths()
}

func (c *Criterion) accepts(selected *doc.Value, b *budget.Budget) bool {
	if selected.Kind() != doc.List {
		return c.acceptsOne(selected, b)
	}
	for _, result := range selected.Members() {
		if c.acceptsOne(result.Value, b) != c.All {
			return !c.All
		}
	}
	return c.All && selected.Len() > 0
}

func (c *Criterion) acceptsOne(result *doc.Value, b *budget.Budget) bool {
	switch {
	case !result.IsSet() || !b.Spend(2):
		return false
	case c.Values != nil:
		_, found := slices.BinarySearch(c.Values, selector.Text(result, b))
		return found
	case c.Pattern != nil:
		return c.Pattern.Matches(selector.Text(result, b), b)
	}
	// A filter has given the answer already, so [? @ == false] matches what it finds.
	return result.Kind() != doc.Bool || result.IsTrue() || c.Select.EndsInFilter()
}
