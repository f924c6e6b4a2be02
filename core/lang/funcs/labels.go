package funcs

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/budget"
)

// selectorMatches takes a selector as Kubernetes writes it anywhere: with matchLabels and matchExpressions, as a map of
// labels, or as text. One that is missing or wrong matches nothing.
func selectorMatches(args []*doc.Value, b *budget.Budget) *doc.Value {
	selector, set := args[0], args[1]
	switch selector.Kind() {
	case doc.String:
		const stepsPerByte = 20 // each key and value is checked with a regular expression
		if !b.Spend(stepsPerByte * len(selector.Text())) {
			return nil
		}
		parsed, err := labels.Parse(selector.Text())
		return doc.NewBool(err == nil && parsed.Matches(kube.Labels{Object: doc.NewObject().WithPath([]string{"metadata", "labels"}, set)}))
	case doc.Object:
		return doc.NewBool(!slices.ContainsFunc(selector.Members(), func(m doc.Member) bool { return !memberHolds(m, set) }))
	}
	return doc.NewBool(false)
}

func memberHolds(m doc.Member, set *doc.Value) bool {
	differs := func(label doc.Member) bool { return !doc.Equal(set.Get(label.Key), label.Value) }
	switch {
	case m.Key == "matchLabels" && m.Value.Kind() != doc.String:
		return !slices.ContainsFunc(m.Value.Members(), differs)
	case m.Key == "matchExpressions" && m.Value.Kind() != doc.String:
		return !slices.ContainsFunc(m.Value.Members(), func(e doc.Member) bool { return !requirementHolds(e.Value, set) })
	}
	return !differs(m)
}

func requirementHolds(requirement, set *doc.Value) bool {
	label := set.Get(requirement.Get("key").Text())
	listed := slices.ContainsFunc(requirement.Get("values").Members(), func(m doc.Member) bool { return doc.Equal(m.Value, label) })
	switch requirement.Get("operator").Text() {
	case "In":
		return listed
	case "NotIn":
		return !listed
	case "Exists":
		return label.IsSet()
	case "DoesNotExist":
		return !label.IsSet()
	}
	return false
}
