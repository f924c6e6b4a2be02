package engine

import (
	"errors"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/budget"
	"dragnet/core/redact"
)

var errChangedKind = errors.New("a patch cannot change apiVersion or kind, or remove metadata")

// patch runs the Patch rules, and leaves their result in the scope.
func (e *evaluation) patch() {
	s := &e.env.Context
	for pending := e.find(v1beta1.TypePatch, v1beta1.MinTier); len(pending) > 0; {
		tier, input := pending[0].Tier, s.Object
		e.matched = e.matched[:0]
		for ; len(pending) > 0 && pending[0].Tier == tier; pending = pending[1:] {
			if a := e.begin(pending[0]); e.match(&a) {
				e.matched = append(e.matched, a)
			}
		}
		for i := range e.matched {
			e.apply(&e.matched[i])
		}
		if s.Object != input {
			pending = e.find(v1beta1.TypePatch, tier+1)
		}
	}
	if s.Object != e.input {
		s.Object = guard.Hold(e.input, s.Object, e.stored())
	}
}

func (e *evaluation) apply(a *attempt) {
	if e.isHousekeeping() {
		e.record(a, Exempt, "the update only does housekeeping")
		return
	}
	before := e.env.Context.Object
	objectType := schema.Of(before.Get("apiVersion").Text(), before.Get("kind").Text())

	var after *doc.Value
	var failure error
	if err := e.within(a, func() { after, failure = a.rule.Patch.Apply(&e.env, objectType) }); err != nil {
		e.cannotJudge(a, err)
		return
	}
	if failure == nil && after != before && a.rule.Action == v1beta1.Enforce {
		// Rules that each stay within their budget must not build a huge object together.
		if e.written+a.budget.Written() > budget.Output {
			e.cannotJudge(a, budget.ErrOutput)
			return
		}
		e.written += a.budget.Written()
	}
	if failure == nil && !sameKind(before, after) {
		failure = errChangedKind
	}
	if failure != nil {
		e.skip(a, failure)
		return
	}
	e.trackWrites(a.rule, before, after)
	if a.rule.Action != v1beta1.Enforce {
		e.recordWouldPatch(a, before, guard.Hold(before, after, e.stored()))
		return
	}
	if after == before {
		e.record(a, Unchanged, e.whyUnchanged(a.rule))
		return
	}
	e.env.Context.Object = after
	e.lastApplied.repeat(a.rule, before, after, objectType, e.req)
	outcome := e.record(a, Patched, "")
	if e.req.Trace {
		e.showChange(outcome, before, after)
		outcome.Overwrites = e.overwrites(outcome.ID, outcome.Before, outcome.After)
	} else if e.req.Scanning {
		e.showChange(outcome, before, guard.Hold(before, after, e.stored()))
	}
}

func (e *evaluation) showChange(outcome *Outcome, before, after *doc.Value) {
	outcome.Before, outcome.After = e.secrets.Object(before), e.secrets.Object(after)
	outcome.Patch = doc.Diff(outcome.Before, outcome.After)
}

// recordWouldPatch records what a rule that does not enforce would have changed.
func (e *evaluation) recordWouldPatch(a *attempt, before, after *doc.Value) {
	var change Outcome
	e.showChange(&change, before, after)
	if len(change.Patch) == 0 {
		e.record(a, Unchanged, e.whyUnchanged(a.rule))
		return
	}
	outcome := e.record(a, WouldPatch, redact.Line(change.Patch.Summary(), maxMessage))
	// Such rules count apart, so that they cannot use up the output of rules that enforce.
	e.traced += a.budget.Written()
	if e.req.Trace && e.traced < tracedTotal {
		outcome.Patch, outcome.Before, outcome.After = change.Patch, change.Before, change.After
	}
	e.warn(a.rule, "would patch this: "+outcome.Reason)
}

func sameKind(before, after *doc.Value) bool {
	return doc.Equal(before.Get("apiVersion"), after.Get("apiVersion")) && doc.Equal(before.Get("kind"), after.Get("kind")) &&
		(!before.Get("metadata").IsSet() || after.Get("metadata").IsSet())
}
