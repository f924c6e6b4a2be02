package engine

import (
	"cmp"
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/rule"
)

// A trace shows this many results of a criterion, and of each this many bytes.
const (
	tracedValues = 20
	tracedSize   = 1024
	// tracedTotal bounds the size of all the results that are looked at for one trace.
	tracedTotal = 8 << 20
)

type ruleTrace struct {
	forEach  *CriterionTrace
	criteria []CriterionTrace
}

// traceRule judges all criteria, also those after the first that fails, on a budget of its own so
// that it cannot change the verdict.
func (e *evaluation) traceRule(r *rule.Rule) *ruleTrace {
	trace := &ruleTrace{criteria: make([]CriterionTrace, len(r.Match.Criteria))}
	a := e.begin(r)
	step := func(t *CriterionTrace, judge func() (bool, *doc.Value, error)) {
		var typeError error
		err := e.within(&a, func() {
			holds, selected, err := judge()
			if typeError = err; e.env.Context.Budget.Err() == nil {
				t.Holds = t.Holds || holds
				e.show(t, selected)
			}
		})
		if failure := cmp.Or(err, typeError); failure != nil {
			t.Error = printable(failure.Error(), tracedSize, "")
		}
		// A criterion that fails outright says nothing of the others.
		if !errors.Is(err, budget.ErrSteps) {
			a.budget.Resume()
		}
	}
	var items []*doc.Value
	if r.ForEach != nil {
		trace.forEach = &CriterionTrace{Select: r.ForEach.String(), Values: []*doc.Value{}, Reads: e.reads(r, r.ForEach)}
		step(trace.forEach, func() (bool, *doc.Value, error) {
			found, err := r.ForEach.Each(&e.env)
			for _, item := range found {
				items = append(items, item.Value)
			}
			return len(items) > 0, doc.NewList(items...), err
		})
	}
	for i := range r.Match.Criteria {
		c := &r.Match.Criteria[i]
		t, subjects := &trace.criteria[c.Index], []*doc.Value{nil}
		if t.Values = []*doc.Value{}; c.CEL != nil {
			t.CEL = c.CEL.String()
		} else {
			t.Select, t.Reads = c.Select.String(), e.reads(r, c.Select)
		}
		t.Comparison = c.Comparison()
		if c.PerItem {
			subjects = items
		}
		for j := 0; j < len(subjects) && (j == 0 || a.budget.Err() == nil); j++ {
			e.env.Context.Item = subjects[j]
			step(t, func() (bool, *doc.Value, error) {
				holds, selected, err := c.Judge(&e.env)
				if c.PerItem && j < tracedValues {
					t.Items = append(t.Items, holds && e.env.Context.Budget.Err() == nil)
				}
				return holds, selected, err
			})
		}
	}
	e.env.Context.Item = nil
	return trace
}

func (e *evaluation) show(t *CriterionTrace, selected *doc.Value) {
	if selected.Kind() != doc.List {
		selected = doc.NewList(selected)
	}
	t.Count += selected.Len()
	for _, m := range selected.Members() {
		if len(t.Values) == tracedValues || e.traced >= tracedTotal {
			break
		}
		e.traced += tracedSize/16 + m.Value.Size()
		t.Values = append(t.Values, abridge(m.Value))
	}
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
	case !covers && r.NamespaceSelector != nil && e.req.Namespace == "":
		return "the rule has a namespaceSelector, and the object is cluster-scoped"
	case !covers && r.TargetNamespaces == nil:
		return "without targetNamespaceRegex a rule in the system namespace covers cluster-scoped objects, and this one is " + where
	case !covers:
		return fmt.Sprintf("targetNamespaceRegex %q does not match an object that is %s", r.TargetNamespaces, where)
	case !e.query().Runs(r):
		return fmt.Sprintf("the rule runs on %v, not on %s", r.Operations, e.req.Operation)
	case !e.takes(r):
		return fmt.Sprintf("the rule is for other resources: %v", r.Resources())
	case r.Type == v1beta1.TypePatch && !e.patchable():
		return "this request cannot be patched"
	}
	return ""
}
