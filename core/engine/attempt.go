package engine

import (
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

var errLate = errors.New("the request ran out of time")

// attempt is one rule on its way through a request.
type attempt struct {
	rule   *rule.Rule
	budget budget.Budget
	// items is what matched; see rule.Finding.
	items []selector.Item
	// spared is what exceptions have kept out of items. exception is the one that has lowered the rule's action, if any.
	spared    []rule.Spared
	exception *rule.Exception
	trace     *ruleTrace
}

func (e *evaluation) begin(r *rule.Rule) attempt {
	return attempt{rule: r, budget: budget.Budget{Object: e.input}}
}

// beginCharged is begin for work that decides the verdict. That of a trace must not use up the allowance.
func (e *evaluation) beginCharged(r *rule.Rule) attempt {
	a := e.begin(r)
	a.budget.Pool = &e.allowances.of(r).Pool
	return a
}

// within runs work on the budget of a. An error means that the rule could not judge the request.
func (e *evaluation) within(a *attempt, work func()) error {
	b := &e.env.Context.Budget
	*b = a.budget
	e.refs.enter(a.rule)
	if e.isLate(a.rule) {
		b.Abort(errLate)
	} else {
		e.env.Context.Recover(work)
	}
	e.stepsSinceDeadlineCheck += b.Spent() - a.budget.Spent()
	if b.Err() != nil {
		e.stepsSinceDeadlineCheck += budget.Steps
	}
	a.budget = *b
	return b.Err()
}

// isLate asks only after real work, as most rules take less time than reading the clock.
func (e *evaluation) isLate(r *rule.Rule) bool {
	const stepsPerCheck = 10_000
	if e.stepsSinceDeadlineCheck <= stepsPerCheck || e.req.Late == nil {
		return false
	}
	if e.req.Late(r.Scope.System) {
		return true
	}
	e.stepsSinceDeadlineCheck = 0
	return false
}

// match reports whether the rule is in scope and matches the current object. It records the outcome if the rule
// is in scope and does not match.
func (e *evaluation) match(a *attempt) bool {
	mismatch, unsure := a.rule.Scope.Check(&e.scope)
	if mismatch == rule.OtherResource && e.req.FromFile && !e.reinvoking && e.wouldMatch(a.rule) {
		e.result.LeftOut = append(e.result.LeftOut, "ModRule "+a.rule.ID()+": "+a.rule.Scope.Describe(&e.scope, mismatch))
	}
	if !runs(mismatch) {
		return false
	}
	var found rule.Finding
	var err error
	if mismatch == rule.InScope {
		err = e.within(a, func() { found = a.rule.Find(&e.env) })
	}
	if e.req.Trace {
		a.trace = e.traceRule(a.rule)
	}
	a.items, a.spared = found.Items, found.Spared
	// Where the criteria fail, it does not matter whether the rule is in scope.
	if unsure != nil && (err != nil || len(a.items) > 0) {
		err = unsure
	}
	switch {
	case err != nil:
		e.cannotJudge(a, err)
	case len(a.items) > 0, !e.reinvoking && a.lowerAction():
		return true
	case found.Spared != nil:
		e.recordException(a, found.Spared[0].By, "")
	case e.req.Trace:
		e.record(a, NoMatch, "")
	}
	return false
}

// wouldMatch reports whether the rule would match if an API server sent it every kind.
func (e *evaluation) wouldMatch(r *rule.Rule) (matches bool) {
	a, anyKind := e.begin(r), e.scope
	anyKind.AnyKind = true
	if mismatch, _ := r.Scope.Check(&anyKind); mismatch != rule.InScope {
		return false
	}
	return e.within(&a, func() { matches = len(r.Find(&e.env).Items) > 0 }) == nil && matches
}

// runs reports whether a rule gets an outcome of its own. One for another kind does, as its criteria say best why
// it does not match.
func runs(mismatch rule.Mismatch) bool { return mismatch == rule.InScope || mismatch == rule.OtherKind }

func (e *evaluation) record(a *attempt, status Status, reason string) *Outcome {
	if e.reinvoking && status != Patched && status != Failed {
		return &Outcome{} // the rule has an outcome already
	}
	if e.result.Outcomes == nil {
		e.result.Outcomes = make([]Outcome, 0, max(len(e.matched), 1))
	}
	r := a.rule
	e.result.Outcomes = append(e.result.Outcomes, Outcome{
		Rule: r, ID: r.ID(), Type: r.Type, Tier: r.Tier, Status: status, Reason: reason, Exception: a.exception,
	})
	outcome := &e.result.Outcomes[len(e.result.Outcomes)-1]
	if a.trace != nil {
		outcome.ForEach, outcome.Criteria = a.trace.forEach, a.trace.criteria
		outcome.InScope = r.Scope.Describe(&e.scope, rule.InScope)
	}
	return outcome
}

// skip leaves out a rule that failed.
func (e *evaluation) skip(a *attempt, err error) { e.warn(a.rule, "was skipped: "+e.fail(a, err)) }

// fail records that a rule failed, and returns the reason.
func (e *evaluation) fail(a *attempt, err error) (reason string) {
	e.noteMissing(a.rule, err)
	return e.record(a, Failed, redact.Line(e.errorText(a.rule, err), maxMessage)).Reason
}

func (e *evaluation) noteMissing(r *rule.Rule, err error) {
	if missing, found := errors.AsType[*rule.MissingError](err); found {
		e.result.Missing = fmt.Errorf("ModRule %s: %w", r.ID(), missing)
	}
}

// warn tells the client, unless the rule only audits.
func (e *evaluation) warn(r *rule.Rule, text string) {
	if r.Action == v1beta1.Audit {
		return
	}
	e.result.Warnings = append(e.result.Warnings, redact.Line("ModRule "+r.ID()+" "+text, maxWarning))
}
