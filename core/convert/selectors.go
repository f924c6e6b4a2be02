package convert

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/kube"
)

// This file has label selectors, on objects and on their namespaces.

// metadataOf returns the labels or the annotations of an object that may be null, as an optional.
func metadataOf(object cel.Expr, key string) cel.Expr {
	return object.OptionalField("metadata").OptionalField(key)
}

// hasEntry tests an optional map for a key whose value matches any of the globs.
func hasEntry(entries cel.Expr, key string, globs ...string) cel.Expr {
	entry := entries.OptionalField(key)
	if slices.ContainsFunc(globs, func(glob string) bool { return globMatches(glob, "") }) {
		return cel.And(entry.Method("hasValue"), matchesGlobs(entry.Method("orValue", cel.Text("")), globs...))
	}
	return matchesGlobs(entry.Method("orValue", cel.Text("")), globs...)
}

// requirementsOf returns all that a selector asks, as matchExpressions.
func requirementsOf(s *metav1.LabelSelector) (all []metav1.LabelSelectorRequirement) {
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		all = append(all, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{s.MatchLabels[key]}})
	}
	return append(all, s.MatchExpressions...)
}

var oppositeOperators = map[metav1.LabelSelectorOperator]metav1.LabelSelectorOperator{
	metav1.LabelSelectorOpIn: metav1.LabelSelectorOpNotIn, metav1.LabelSelectorOpExists: metav1.LabelSelectorOpDoesNotExist,
	metav1.LabelSelectorOpNotIn: metav1.LabelSelectorOpIn, metav1.LabelSelectorOpDoesNotExist: metav1.LabelSelectorOpExists,
}

// oppositeOf returns a selector for all that s does not select, or nil if there is none.
func oppositeOf(s *metav1.LabelSelector) *metav1.LabelSelector {
	if s == nil || len(requirementsOf(s)) != 1 {
		return nil
	}
	opposite := requirementsOf(s)
	opposite[0].Operator = oppositeOperators[opposite[0].Operator]
	return &metav1.LabelSelector{MatchExpressions: opposite}
}

// needsALabel reports whether a selector passes over what has no labels.
func needsALabel(s *metav1.LabelSelector) bool {
	return s != nil && slices.ContainsFunc(requirementsOf(s), func(r metav1.LabelSelectorRequirement) bool { return !isNegative(r) })
}

func isNegative(r metav1.LabelSelectorRequirement) bool {
	return r.Operator == metav1.LabelSelectorOpNotIn || r.Operator == metav1.LabelSelectorOpDoesNotExist
}

// labelSelector reads one, and returns nil if it selects everything.
func (n node) labelSelector() *metav1.LabelSelector {
	n.only("matchLabels matchExpressions")
	s := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, key := range n.get("matchLabels").keys() {
		s.MatchLabels[key] = n.get("matchLabels", key).text()
	}
	for _, e := range n.get("matchExpressions").items() {
		e.only("key operator values")
		s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: e.get("key").text(), Operator: metav1.LabelSelectorOperator(e.get("operator").text()), Values: e.get("values").texts(),
		})
	}
	if len(s.MatchLabels)+len(s.MatchExpressions) == 0 {
		return nil
	}
	if _, err := metav1.LabelSelectorAsSelector(s); err != nil {
		n.refuse("%v", err)
	}
	return s
}

// selects tests optional labels.
func selects(s *metav1.LabelSelector, labels cel.Expr) cel.Expr {
	if s == nil {
		return cel.True
	}
	var tests []cel.Expr
	for _, r := range requirementsOf(s) {
		test := hasEntry(labels, r.Key, "*")
		if len(r.Values) > 0 {
			test = hasEntry(labels, r.Key, r.Values...)
		}
		if isNegative(r) {
			test = cel.Not(test)
		}
		tests = append(tests, test)
	}
	return cel.And(tests...)
}

// selectNamespaces applies a selector as the API server does: a Namespace is judged by its own labels, and any other
// cluster-scoped object always passes.
func (d *draft) selectNamespaces(s *metav1.LabelSelector) {
	switch {
	case s == nil:
	case d.targets.allNamespaced() && d.namespace == "":
		d.addNamespaceSelector(s)
	default:
		inNamespace := selects(s, metadataOf(namespaceObject, "labels"))
		if !d.targets.every(func(api kube.API) bool { return api.Namespaced || isNamespace(api) }) {
			inNamespace = cel.Or(cel.Compare(requestNamespace, "==", cel.Text("")), inNamespace)
		}
		d.require(cel.If(d.targets.isNamespace(), selects(s, metadataOf(d.object(), "labels")), inNamespace))
	}
}

func (d *draft) addNamespaceSelector(s *metav1.LabelSelector) {
	if d.NamespaceSelector == nil {
		d.NamespaceSelector = s
		return
	}
	d.NamespaceSelector.MatchExpressions = append(d.NamespaceSelector.MatchExpressions, requirementsOf(s)...)
}

// excludeNamespaces prefers a selector, with which the API server does not send those namespaces at all.
func (d *draft) excludeNamespaces(globs []string) {
	switch {
	case len(globs) == 0:
	case d.targets.allNamespaced() && d.namespace == "" && !slices.ContainsFunc(globs, hasWildcard):
		d.addNamespaceSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: globs},
		}})
	default:
		d.require(cel.Not(matchesGlobs(d.targets.namespaceName(), globs...)))
	}
}

// selectObjects applies a selector as the API server does: the object or the stored one must have the labels.
func (d *draft) selectObjects(s *metav1.LabelSelector) {
	if s == nil {
		return
	}
	has := func(name string, always bool) cel.Expr {
		test := selects(s, metadataOf(cel.Name(name), "labels"))
		if always || needsALabel(s) {
			return test
		}
		return cel.And(cel.Compare(cel.Name(name), "!=", cel.Null), test)
	}
	test := has("object", !d.runsOn(v1beta1.Delete))
	if d.Type != v1beta1.TypeGenerate && (d.runsOn(v1beta1.Update) || d.runsOn(v1beta1.Delete)) {
		test = cel.Or(test, has("oldObject", false))
	}
	d.require(test)
}

// hasEntries tests an optional map for keys and values that are globs.
func hasEntries(wanted node, entries cel.Expr) cel.Expr {
	var tests []cel.Expr
	for _, key := range wanted.keys() {
		glob := wanted.get(key).text()
		if hasWildcard(key) {
			matches := cel.And(matchesGlobs(cel.Name("key"), key), matchesGlobs(cel.Name("text"), glob))
			tests = append(tests, entries.Method("orValue", noLabels).Exists("key, text", matches))
		} else {
			tests = append(tests, hasEntry(entries, key, glob))
		}
	}
	return cel.And(tests...)
}

// globSelects tests labels with a selector whose matchLabels may be globs.
func globSelects(selector node, labels cel.Expr) cel.Expr {
	if exact := selector.get("matchLabels"); exact.isEmpty() || !hasWildcard(string(exact.value.JSON())) {
		return selects(selector.labelSelector(), labels)
	}
	rest := selector.withValue(selector.value.Without("matchLabels"))
	return cel.And(hasEntries(selector.get("matchLabels"), labels), selects(rest.labelSelector(), labels))
}
