package rule

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/budget"
	"dragnet/core/doc"
	"dragnet/core/pattern"
	"dragnet/core/selector"
)

// Criterion is one compiled entry of match.
type Criterion struct {
	// Index is its place in the rule as written.
	Index  int
	Select *selector.Select

	values  []string // sorted
	pattern *pattern.Pattern
	all     bool
	negate  bool
}

func (c *Criterion) compile(spec *v1beta1.Criterion, at *field.Path, scale *selector.Scale) field.ErrorList {
	c.all, c.negate = spec.MatchFor == v1beta1.MatchAll, spec.Negate
	errs := optional(at.Child("matchFor"), spec.MatchFor, v1beta1.MatchAny, v1beta1.MatchAll)
	var err error
	if spec.Select == "" {
		errs = append(errs, field.Required(at.Child("select"), "a criterion needs a select, such as $.kind"))
	} else if c.Select, err = scale.Compile(spec.Select); err != nil {
		errs = append(errs, field.Invalid(at.Child("select"), spec.Select, err.Error()))
	}
	if spec.MatchRegex != nil {
		if c.pattern, err = pattern.Compile(*spec.MatchRegex); err == nil {
			err = scale.Add(c.pattern.Size())
		}
		if err != nil {
			errs = append(errs, field.Invalid(at.Child("matchRegex"), *spec.MatchRegex, err.Error()))
		}
	}
	switch {
	case spec.MatchValue != nil:
		c.values, c.pattern = []string{*spec.MatchValue}, nil
	case len(spec.MatchValues) > 0:
		c.values, c.pattern = slices.Sorted(slices.Values(spec.MatchValues)), nil
	}
	return errs
}

func (c *Criterion) compares() bool { return c.values != nil || c.pattern != nil }

// Judge returns the verdict, what the select yielded, and its type error, which counts as no
// result. The verdict means nothing once the budget is spent.
func (c *Criterion) Judge(env *selector.Env) (holds bool, selected *doc.Value, typeError error) {
	selected, typeError = c.Select.Value(env)
	return c.accepts(selected, &env.Scope.Budget) != c.negate, selected, typeError
}

func (c *Criterion) accepts(selected *doc.Value, b *budget.Budget) bool {
	if selected.Kind() == doc.Bool && !c.compares() {
		return selected.IsTrue()
	}
	if selected.Kind() != doc.List {
		return c.acceptsOne(selected, b)
	}
	for _, result := range selected.Members() {
		if c.acceptsOne(result.Value, b) != c.all {
			return !c.all
		}
	}
	return c.all && selected.Len() > 0
}

func (c *Criterion) acceptsOne(result *doc.Value, b *budget.Budget) bool {
	switch {
	case !result.IsSet() || !b.Spend(2):
		return false
	case c.values != nil:
		_, found := slices.BinarySearch(c.values, selector.Text(result, b))
		return found
	case c.pattern != nil:
		return c.pattern.Matches(selector.Text(result, b), b)
	}
	return true
}
