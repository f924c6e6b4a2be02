package engine

import (
	"errors"
	"fmt"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

var errLate = errors.New("the request ran out of time")

// attempt is one rule on its way through a request.
type attempt struct {
	rule   *rule.Rule
	budget budget.Budget
	// items is what matched; see rule.Finding.
	items []selector.Item
	trace *ruleTrace
}

func (e *evaluation) begin(r *rule.Rule) attempt {
	return attempt{rule: r, budget: budget.Budget{Object: e.input}}
}

// within runs work on the budget of a. An error means that the rule could not judge the request.
func (e *evaluation) within(a *attempt, work func()) (err error) {
	b := &e.env.Context.Budget
	*b = a.budget
	e.refs.enter(a.rule)
	defer func() {
		// A fault in the engine is contained like any other failure of one rule.
		if fault := recover(); fault != nil {
			b.Abort(fmt.Errorf("internal error: %v", fault))
		}
		a.budget, err = *b, b.Err()
	}()
	// The clock is read only after real work, as most rules take less time than reading it.
	const stepsPerLook = 10_000
	if e.unclocked > stepsPerLook && !e.req.Deadline.IsZero() {
		if time.Now().After(e.req.Deadline) {
			b.Abort(errLate)
			return nil
		}
		e.unclocked = 0
	}
	work()
	e.unclocked += b.Spent() - a.budget.Spent()
	if b.Err() != nil {
		e.unclocked += budget.Steps
	}
	return nil
}

// match reports whether the rule matches the current object, and records the outcome if it does not.
func (e *evaluation) match(a *attempt) bool {
	var found rule.Finding
	selected := false
	err := e.within(a, func() {
		if selected = a.rule.SelectsNamespace(&e.env.Context); selected {
			found = a.rule.Find(&e.env)
		}
	})
	if e.req.Trace && selected {
		a.trace = e.traceRule(a.rule)
	}
	switch a.items = found.Items; {
	case err != nil:
		e.unable(a, err)
	case len(a.items) > 0:
		return true
	case found.Spared != nil:
		e.record(a, Exempt, printable("there is an exception: "+found.Spared.Reason, maxMessage, ""))
	case e.req.Trace && selected:
		e.record(a, NoMatch, "")
	case e.req.Trace:
		e.record(a, OutOfScope, e.whyNotSelected(a.rule))
	}
	return false
}

func (e *evaluation) record(a *attempt, status Status, reason string) *Outcome {
	if e.result.Outcomes == nil {
		e.result.Outcomes = make([]Outcome, 0, max(len(e.matched), 1))
	}
	r := a.rule
	e.result.Outcomes = append(e.result.Outcomes, Outcome{
		Rule: r, ID: r.ID(), Type: r.Type, Tier: r.Tier, Status: status, Reason: reason,
	})
	outcome := &e.result.Outcomes[len(e.result.Outcomes)-1]
	if a.trace != nil {
		outcome.ForEach, outcome.Criteria = a.trace.forEach, a.trace.criteria
	}
	return outcome
}

// skip leaves out a rule that failed.
func (e *evaluation) skip(a *attempt, err error) {
	e.record(a, Failed, printable(err.Error(), maxMessage, ""))
	e.warn(a.rule, "was skipped: "+e.disclose(a.rule, err))
}

// disclose words an error for the client, who may have no right to the Secrets that the rule has read.
func (e *evaluation) disclose(r *rule.Rule, err error) string {
	if r.LooksUpSecrets() && !e.req.FromFile {
		return "the error is left out, as it could quote a Secret"
	}
	return err.Error()
}

// warn tells the client, unless the rule only audits.
func (e *evaluation) warn(r *rule.Rule, text string) {
	if r.Action == v1beta1.Audit {
		return
	}
	e.result.Warnings = append(e.result.Warnings, printable("ModRule "+r.ID()+" "+text, maxWarning, ""))
}
