package convert

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
)

// This file has label selectors, on objects and on their namespaces.

func metadataOf(object cel.Expr, key string) cel.Expr {
	return object.OptionalField("metadata").OptionalField(key).Method("orValue", noLabels)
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

func selects(s *metav1.LabelSelector, labels cel.Expr) cel.Expr {
	if s == nil {
		return cel.True
	}
	return cel.Call("selectorMatches", cel.Literal(documentOf(s)), labels)
}

// selectNamespaces applies a selector as the API server does: a Namespace is judged by its own labels, and any other
// cluster-scoped object always passes.
func (d *draft) selectNamespaces(s *metav1.LabelSelector) {
	switch {
	case s == nil:
	case d.targets.allNamespaced() || d.namespace != "":
		d.addNamespaceSelector(s)
	default:
		owner := cel.If(d.targets.isNamespace(), d.object(), cel.Name("namespaceObject"))
		d.require(cel.If(d.targets.isOutsideNamespaces(), cel.True, selects(s, metadataOf(owner, "labels"))))
	}
}

func (d *draft) addNamespaceSelector(s *metav1.LabelSelector) {
	if d.NamespaceSelector == nil {
		d.NamespaceSelector = s
		return
	}
	all := d.NamespaceSelector
	for _, m := range documentOf(s.MatchLabels).Members() {
		all.MatchExpressions = append(all.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: m.Key, Operator: metav1.LabelSelectorOpIn, Values: []string{m.Value.Text()}})
	}
	all.MatchExpressions = append(all.MatchExpressions, s.MatchExpressions...)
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
		if always || s.MatchExpressions == nil { // a missing object has none of matchLabels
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

// hasEntries tests a map for keys and values that are globs.
func hasEntries(wanted node, entries cel.Expr) cel.Expr {
	var tests []cel.Expr
	for _, key := range wanted.keys() {
		glob := wanted.get(key).text()
		if hasWildcard(key) {
			tests = append(tests, entries.Exists("key, text", cel.And(matchesGlobs(cel.Name("key"), key), matchesGlobs(cel.Name("text"), glob))))
		} else {
			tests = append(tests, cel.Compare(cel.Text(key), "in", entries), matchesGlobs(entries.Index(cel.Text(key)), glob))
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
