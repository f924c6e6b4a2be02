package registration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// maxSplits bounds the labels that are told apart for one type of request. Selectors on unrelated labels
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

// splitAtKey separates the requirements on key, which must be the lowest, from the others.
func (r requirements) splitAtKey(key string) (on, rest requirements) {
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

// partitionByLabels gives partitions that do not overlap, whatever labels a namespace has or gets. Only an entry's
// namespaceSelector sees those labels, and it cannot say "or", so namespaces are split by one key at a time.
func partitionByLabels(receivers []receiver, failFrom failureMode) (partitions []partition) {
	splits := 0
	var split func(within requirements, certain, selective []receiver)
	split = func(within requirements, certain, selective []receiver) {
		certain = append(slices.Clip(certain), slices.DeleteFunc(slices.Clone(selective), receiver.hasSelector)...)
		selective = slices.DeleteFunc(slices.Clone(selective), func(r receiver) bool { return !r.hasSelector() })
		widest := partitionByVersion(slices.Concat(certain, selective), failFrom)
		if len(selective) > 0 && splits < maxSplits && !slices.EqualFunc(widest, partitionByVersion(certain, failFrom), samePartition) {
			splits++
			for _, b := range branches(lowestKey(selective), selective) {
				split(slices.Concat(within, b.labels), certain, b.receivers)
			}
			return
		}
		for _, p := range widest {
			p.labels = within
			partitions = append(partitions, p)
		}
	}
	split(nil, nil, receivers)
	return partitions
}

func (r receiver) hasSelector() bool { return len(r.namespaces.labels) > 0 }

func lowestKey(open []receiver) string {
	return slices.MinFunc(open, func(a, b receiver) int {
		return strings.Compare(a.namespaces.labels[0].Key, b.namespaces.labels[0].Key)
	}).namespaces.labels[0].Key
}

// branch is some values of one label, and the receivers that may still apply in a namespace with one of them.
type branch struct {
	labels    requirements
	receivers []receiver
}

// branches covers every namespace once. Values that leave the same receivers share a branch, so a rule for
// each of many tenants costs no more than one for them all.
func branches(key string, receivers []receiver) (all []branch) {
	left := map[string]map[string]receiver{absent: {}, unlisted: {}}
	for _, w := range receivers {
		on, _ := w.namespaces.labels.splitAtKey(key)
		for _, one := range on {
			for _, value := range one.Values {
				left[value] = map[string]receiver{}
			}
		}
	}
	classes := slices.Sorted(maps.Keys(left))
	for _, w := range receivers {
		var on requirements
		on, w.namespaces.labels = w.namespaces.labels.splitAtKey(key)
		candidates, id := classes, fmt.Sprint(w.versions, " ", w.failureMode, " ", w.namespaces.key())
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
		for _, labels := range selectorsFor(key, sets.New(alike[id]...), classes) {
			all = append(all, branch{labels, slices.Collect(maps.Values(left[alike[id][0]]))})
		}
	}
	return all
}

// selectorsFor returns the selectors, one or two, for the chosen classes of a label's values.
func selectorsFor(key string, chosen sets.Set[string], classes []string) (selectors []requirements) {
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
