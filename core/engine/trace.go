package engine

import (
	"cmp"
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/redact"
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
	step := func(t *CriterionTrace, secret bool, judge func() (bool, *doc.Value, error)) {
		var typeError error
		err := e.within(&a, func() {
			holds, selected, err := judge()
			typeError = err
			if e.env.Context.Budget.Err() == nil {
				t.Holds = t.Holds || holds
				e.show(t, selected, secret)
			}
		})
		if failure := cmp.Or(err, typeError); failure != nil {
			t.Error = redact.Line(e.errorText(r, failure), tracedSize)
		}
		// A criterion that fails outright says nothing of the others.
		if !errors.Is(err, budget.ErrSteps) {
			a.budget.Resume()
		}
	}
	var items []*doc.Value
	secretItems := e.readsSecret(r, itemReads(r))
	if r.ForEach != nil {
		trace.forEach = &CriterionTrace{Select: r.ForEach.String(), Values: []*doc.Value{}, Reads: e.reads(r, r.ForEach)}
		step(trace.forEach, secretItems, func() (bool, *doc.Value, error) {
			found, err := r.Each(&e.env)
			for _, item := range found {
				items = append(items, item.Value)
			}
			return len(items) > 0, doc.NewList(items...), err
		})
	}
	for i := range r.Match.Criteria {
		c := &r.Match.Criteria[i]
		t := &trace.criteria[c.Index]
		*t = e.describeCriterion(r, c)
		secret := c.PerItem && secretItems || e.readsSecret(r, c.Reads())
		subjects := []*doc.Value{nil}
		if c.PerItem {
			subjects = items
		}
		for j := 0; j < len(subjects) && (j == 0 || a.budget.Err() == nil); j++ {
			e.env.Context.Item = subjects[j]
			step(t, secret, func() (bool, *doc.Value, error) {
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

func (e *evaluation) describeCriterion(r *rule.Rule, c *rule.Criterion) CriterionTrace {
	t := CriterionTrace{MatchValues: c.Values, Negate: c.Negate, Values: []*doc.Value{}}
	if c.CEL != nil {
		t.CEL = c.CEL.String()
	} else {
		t.Select, t.Reads = c.Select.String(), e.reads(r, c.Select)
	}
	if c.Pattern != nil {
		t.MatchRegex = new(c.Pattern.String())
	}
	if c.All {
		t.MatchFor = v1beta1.MatchAll
	}
	return t
}

func (e *evaluation) show(t *CriterionTrace, selected *doc.Value, secret bool) {
	if selected.Kind() != doc.List {
		selected = doc.NewList(selected)
	}
	t.Count += selected.Len()
	for _, m := range selected.Members() {
		if len(t.Values) == tracedValues || e.traced >= tracedTotal {
			break
		}
		e.traced += tracedSize/16 + m.Value.Size()
		t.Values = append(t.Values, e.abridge(m.Value, secret))
	}
}

// abridge returns a value as a trace shows it.
func (e *evaluation) abridge(v *doc.Value, secret bool) *doc.Value {
	if secret {
		v = e.secrets.Value(v)
	}
	switch {
	case v.Size() <= tracedSize:
		return v
	case v.IsContainer():
		return doc.NewString(fmt.Sprintf("(%s of %d members)", v.Kind(), v.Len()))
	}
	return doc.NewString(redact.Lines(v.Text(), tracedSize))
}
