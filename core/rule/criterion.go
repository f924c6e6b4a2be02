package rule

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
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

	values  []string // sorted
	pattern *pattern.Pattern
	all     bool
	negate  bool
}

func (c *compiler) compileCriterion(spec *v1beta1.Criterion, at *field.Path) Criterion {
	k := Criterion{all: spec.MatchFor == v1beta1.MatchAll, negate: spec.Negate}
	optional(c, at.Child("matchFor"), spec.MatchFor, v1beta1.MatchAny, v1beta1.MatchAll)
	if spec.MatchRegex != nil {
		k.pattern = c.pattern(at.Child("matchRegex"), *spec.MatchRegex)
	}
	switch {
	case spec.MatchValue != nil:
		k.values, k.pattern = []string{*spec.MatchValue}, nil
	case len(spec.MatchValues) > 0:
		k.values, k.pattern = slices.Sorted(slices.Values(spec.MatchValues)), nil
	}
	switch {
	case spec.CEL != "" && (spec.Select != "" || k.compares()):
		c.Report(field.Forbidden(at.Child("cel"), "a criterion with cel has no select, matchValue, matchValues or matchRegex"))
	case spec.CEL != "":
		c.compileCEL(&k, spec.CEL, at.Child("cel"))
	case spec.Select == "":
		c.Report(field.Required(at.Child("select"), "a criterion needs a select, such as $.kind, or cel"))
	default:
		k.Select = c.Select(at.Child("select"), spec.Select, c.spec.ForEach != "")
		k.PerItem = k.Select != nil && k.Select.UsesItem()
	}
	return k
}

func (c *compiler) compileCEL(k *Criterion, source string, at *field.Path) {
	var err error
	if k.CEL, err = celexpr.Compile(source); err != nil {
		c.Check(at, source, err, nil)
		c.Weigh(at, source, 300+len(source))
		return
	}
	if k.PerItem = c.spec.ForEach != "" && k.CEL.ItemReads() != nil; k.CEL.NeedsItem() && c.spec.ForEach == "" {
		c.Report(field.Invalid(at, source, "item exists only in a rule with forEach"))
	}
	c.Weigh(at, source, k.CEL.Weight())
}

func (c *Criterion) compares() bool { return c.values != nil || c.pattern != nil }

// Judge returns the verdict, what the select yielded, and its type error, which counts as no
// result. The verdict means nothing once the budget is spent.
func (c *Criterion) Judge(env *selector.Env) (holds bool, selected *doc.Value, typeError error) {
	if s := &env.Context; c.CEL != nil {
		holds = c.CEL.Holds(func(name string) *doc.Value { return celVariable(s, name) }, &s.Budget)
		return holds != c.negate, doc.NewBool(holds), nil
	}
	selected, typeError = c.Select.Value(env)
	return c.accepts(selected, &env.Context.Budget) != c.negate, selected, typeError
}

func celVariable(s *eval.Context, name string) *doc.Value {
	switch name {
	case celexpr.Object:
		// As in Kubernetes' own policies, a DELETE has only an oldObject.
		if s.Deleting {
			return nil
		}
		return s.Object
	case celexpr.OldObject:
		return s.Ref(eval.OldObject)
	case celexpr.Request:
		return s.Ref(eval.Request)
	case celexpr.NamespaceObject:
		return s.Ref(eval.Namespace)
	case celexpr.Params:
		return s.Ref(eval.Params)
	}
	return s.Item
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
