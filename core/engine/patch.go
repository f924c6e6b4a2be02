package engine

import (
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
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
	var mirror *patch.Mirror
	if a.rule.Action == v1beta1.Enforce && !e.req.Scanning {
		mirror = e.lastApplied.mirror(a.rule, e.input, e.req, e.env.Context.Series)
	}

	var after *doc.Value
	var failure error
	if err := e.within(a, func() { after, failure = a.rule.Patch.Apply(&e.env, objectType, mirror) }); err != nil {
		e.unable(a, err)
		return
	}
	if failure == nil && after != before && a.rule.Action == v1beta1.Enforce {
		// Rules that each stay within their budget must not build a huge object together.
		if e.written+a.budget.Written() > budget.Output {
			e.unable(a, budget.ErrOutput)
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
	if a.rule.Action != v1beta1.Enforce {
		e.rehearse(a, doc.Diff(before, guard.Hold(before, after, e.stored())))
		return
	}
	e.lastApplied.keep(mirror)
	if after == before {
		e.record(a, Unchanged, e.whyUnchanged(a.rule))
		return
	}
	e.env.Context.Object = after
	if outcome := e.record(a, Patched, ""); e.req.Trace {
		outcome.Patch, outcome.Overwrites = doc.Diff(before, after), e.overwrites(outcome.ID, before, after)
	} else if e.req.Scanning {
		outcome.Patch = doc.Diff(before, guard.Hold(before, after, e.stored()))
	}
}

// rehearse records what a rule that does not enforce would have changed.
func (e *evaluation) rehearse(a *attempt, changes doc.Patch) {
	if len(changes) == 0 {
		e.record(a, Unchanged, e.whyUnchanged(a.rule))
		return
	}
	summary := redact.Shorten(changes.Summary(), maxMessage)
	if _, kind := guard.GroupKind(e.input); kind == "Secret" || a.rule.LooksUpSecrets() {
		// A template can put a secret value into a path, and the summary is recorded.
		summary = fmt.Sprintf("%d field(s)", len(changes))
	}
	outcome := e.record(a, WouldPatch, summary)
	// Rehearsals count apart, so that they cannot use up the output of rules that enforce.
	if e.traced += a.budget.Written(); e.req.Trace && e.traced < tracedTotal {
		outcome.Patch = changes
	}
	e.warn(a.rule, "would patch this: "+outcome.Reason)
}

func sameKind(before, after *doc.Value) bool {
	return doc.Equal(before.Get("apiVersion"), after.Get("apiVersion")) && doc.Equal(before.Get("kind"), after.Get("kind")) &&
		(!before.Get("metadata").IsSet() || after.Get("metadata").IsSet())
}
