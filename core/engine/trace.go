package engine

import (
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/rule"
)

// A trace shows this many results of a criterion, and of each this many bytes.
const (
	tracedValues = 20
	tracedSize   = 1024
	// tracedTotal bounds the size of all the results that are looked at for one trace.
	tracedTotal = 8 << 20
)

// traceCriteria judges all criteria, also those after the first that fails, on a budget of its own
// so that it cannot change the verdict.
func (e *evaluation) traceCriteria(r *rule.Rule) []CriterionTrace {
	traces := make([]CriterionTrace, len(r.Match.Criteria))
	a := e.begin(r)
	for i := range r.Match.Criteria {
		c := &r.Match.Criteria[i]
		t := CriterionTrace{Select: c.Select.String(), Values: []*doc.Value{}}
		var selected *doc.Value
		var typeError error
		if err := e.within(&a, func() { t.Holds, selected, typeError = c.Judge(&e.env) }); err != nil {
			t.Holds, typeError = false, err
		}
		if typeError != nil {
			t.Error = typeError.Error()
		}
		if selected.Kind() != doc.List {
			selected = doc.NewList(selected)
		}
		t.Count = selected.Len()
		for _, m := range selected.Members()[:min(t.Count, tracedValues)] {
			if e.traced < tracedTotal {
				e.traced += tracedSize/16 + m.Value.Size()
				t.Values = append(t.Values, abridge(m.Value))
			}
		}
		traces[c.Index] = t
	}
	return traces
}

func abridge(v *doc.Value) *doc.Value {
	switch {
	case v.Size() <= tracedSize:
		return v
	case v.IsContainer():
		return doc.NewString(fmt.Sprintf("(%s of %d members)", v.Kind(), v.Len()))
	}
	return doc.NewString(printable(v.Text(), tracedSize, "\n\t"))
}

// traceTheRest records why the rules that did not run were out of scope.
func (e *evaluation) traceTheRest(offLimits string) {
	for r := range e.rules.All() {
		if reason := e.whyOutOfScope(r, offLimits); reason != "" {
			e.record(&attempt{rule: r}, OutOfScope, reason)
		}
	}
}

func (e *evaluation) whyOutOfScope(r *rule.Rule, offLimits string) string {
	where := "in the namespace " + e.req.Namespace
	if e.req.Namespace == "" {
		where = "cluster-scoped"
	}
	covers := e.rules.Covers(r, e.req.Namespace)
	switch {
	case offLimits != "":
		return offLimits
	case !covers && r.Namespace != e.rules.SystemNamespace():
		return fmt.Sprintf("the rule is in the namespace %s, and the object is %s", r.Namespace, where)
	case !covers && r.TargetNamespaces == nil:
		return "without targetNamespaceRegex a rule in the system namespace covers cluster-scoped objects, and this one is " + where
	case !covers:
		return fmt.Sprintf("targetNamespaceRegex %q does not match an object that is %s", r.TargetNamespaces, where)
	case !r.RunsOn(e.req.Operation):
		return fmt.Sprintf("the rule runs on %v, not on %s", r.Operations, e.req.Operation)
	case !e.takes(r):
		return fmt.Sprintf("the rule is for other resources: %v", r.Resources())
	case r.Type == v1beta1.TypePatch && !e.patchable():
		return "this request cannot be patched"
	}
	return ""
}
