package registration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// maxSplits bounds the labels that are told apart for one kind of traffic. Selectors on unrelated labels
// can double the entries with each rule, and the API server tries every entry on every request.
const maxSplits = 64

// Two classes of a label's values that are no values themselves.
const (
	absent   = "(absent)"
	unlisted = "(unlisted)"
)

// requirements is a label selector: all must hold.
type requirements []metav1.LabelSelectorRequirement

func requirementsOf(s *metav1.LabelSelector) requirements {
	if s == nil {
		return nil
	}
	all := slices.Clone(s.MatchExpressions)
	for key, value := range s.MatchLabels {
		all = append(all, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
	}
	slices.SortStableFunc(all, func(a, b metav1.LabelSelectorRequirement) int { return strings.Compare(a.Key, b.Key) })
	return all
}

func (r requirements) String() string {
	var text []byte
	for _, one := range r {
		text = fmt.Appendf(text, "%s %s %q;", one.Key, one.Operator, one.Values)
	}
	return string(text)
}

// cut parts the requirements on the lowest key that is left from the others.
func (r requirements) cut(key string) (on, rest requirements) {
	n := 0
	for n < len(r) && r[n].Key == key {
		n++
	}
	return r[:n], r[n:]
}

// allows takes requirements on one key, and a class of its values.
func (r requirements) allows(class string) bool {
	return !slices.ContainsFunc(r, func(one metav1.LabelSelectorRequirement) bool {
		switch one.Operator {
		case metav1.LabelSelectorOpIn:
			return !slices.Contains(one.Values, class)
		case metav1.LabelSelectorOpNotIn:
			return slices.Contains(one.Values, class)
		case metav1.LabelSelectorOpExists:
			return class == absent
		}
		return class != absent
	})
}

// want is one rule's part in a claim.
type want struct {
	versions   string
	strictness strictness
	namespaces cover
}

// divide gives shares that do not overlap, whatever labels a namespace has or gets. Only an entry's
// namespaceSelector sees those labels, and it cannot say "or", so they are split one key at a time.
func (c *claim) divide(failFrom strictness) (shares []share) {
	splits := 0
	var walk func(within requirements, wants []want)
	walk = func(within requirements, wants []want) {
		open := slices.DeleteFunc(slices.Clone(wants), func(w want) bool { return len(w.namespaces.labels) == 0 })
		most := c.byVersions.with(wants).divide(failFrom)
		if len(open) > 0 && splits < maxSplits {
			settled := slices.DeleteFunc(slices.Clone(wants), func(w want) bool { return len(w.namespaces.labels) > 0 })
			if !slices.EqualFunc(most, c.byVersions.with(settled).divide(failFrom), sameShare) {
				splits++
				for _, b := range branches(lowestKey(open), wants) {
					walk(slices.Concat(within, b.labels), b.wants)
				}
				return
			}
		}
		for _, s := range most {
			s.labels = within
			shares = append(shares, s)
		}
	}
	walk(nil, c.selective)
	return shares
}

func lowestKey(open []want) string {
	return slices.MinFunc(open, func(a, b want) int {
		return strings.Compare(a.namespaces.labels[0].Key, b.namespaces.labels[0].Key)
	}).namespaces.labels[0].Key
}

// branch is some values of one label, and what is still wanted of the namespaces that have one of them.
type branch struct {
	labels requirements
	wants  []want
}

// branches covers every namespace once. Values that leave the same wants share a branch, so a rule for
// each of many tenants costs no more than one for them all.
func branches(key string, wants []want) (all []branch) {
	left := map[string]map[string]want{absent: {}, unlisted: {}}
	for _, w := range wants {
		on, _ := w.namespaces.labels.cut(key)
		for _, one := range on {
			for _, value := range one.Values {
				left[value] = map[string]want{}
			}
		}
	}
	classes := slices.Sorted(maps.Keys(left))
	for _, w := range wants {
		var on requirements
		on, w.namespaces.labels = w.namespaces.labels.cut(key)
		candidates, id := classes, fmt.Sprint(w.versions, " ", w.strictness, " ", w.namespaces.key())
		if len(on) > 0 && on[0].Operator == metav1.LabelSelectorOpIn {
			candidates = on[0].Values
		}
		for _, class := range candidates {
			if on.allows(class) {
				left[class][id] = w
			}
		}
	}
	alike := map[string][]string{}
	for _, class := range classes {
		id := strings.Join(slices.Sorted(maps.Keys(left[class])), "\n")
		alike[id] = append(alike[id], class)
	}
	for _, id := range slices.Sorted(maps.Keys(alike)) {
		for _, labels := range selecting(key, sets.New(alike[id]...), classes) {
			all = append(all, branch{labels, slices.Collect(maps.Values(left[alike[id][0]]))})
		}
	}
	return all
}

// selecting returns the selectors, one or two, for the chosen classes of a label's values.
func selecting(key string, chosen sets.Set[string], classes []string) (selectors []requirements) {
	is := func(operator metav1.LabelSelectorOperator, values ...string) requirements {
		return requirements{{Key: key, Operator: operator, Values: values}}
	}
	listed := sets.New(classes...).Delete(absent, unlisted)
	if chosen.Has(unlisted) {
		var r requirements
		if !chosen.Has(absent) {
			r = is(metav1.LabelSelectorOpExists)
		}
		if others := listed.Difference(chosen); len(others) > 0 {
			r = append(r, is(metav1.LabelSelectorOpNotIn, sets.List(others)...)...)
		}
		return []requirements{r}
	}
	if chosen.Has(absent) {
		selectors = append(selectors, is(metav1.LabelSelectorOpDoesNotExist))
	}
	if values := listed.Intersection(chosen); len(values) > 0 {
		selectors = append(selectors, is(metav1.LabelSelectorOpIn, sets.List(values)...))
	}
	return selectors
}
