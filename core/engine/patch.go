package engine

import (
	"errors"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

var errChangedKind = errors.New("a patch cannot change apiVersion or kind, or remove metadata")

// patching is the part of an evaluation that only Patch rules need.
type patching struct {
	// definition is that of the object's kind, unless definitionErr says why it is not known.
	definition    schema.Definition
	definitionErr error
	// update is nil unless the request replaces a stored object.
	update      *guard.Update
	lastApplied lastApplied
	// authors is kept only for a trace.
	authors *authorship
	// namespaceChanged says that a rule of the namespace has changed the object.
	namespaceChanged bool
	// reinvoking says that the system's rules run for the second time.
	reinvoking bool
}

// patch runs the Patch rules, and leaves their result in the scope.
func (e *evaluation) patch() {
	e.beginUpdate()
	e.runTiers()
	if e.namespaceChanged {
		e.reinvoking = true
		e.runTiers()
		e.reinvoking = false
	}
	if e.update != nil {
		e.restoreFrozenFields()
	}
}

func (e *evaluation) runTiers() {
	s := &e.env.Context

	for pending := e.find(v1beta1.TypePatch, v1beta1.MinTier); len(pending) > 0; {
		tier, input := pending[0].Tier, s.Object

		e.matched = e.matched[:0]
		for ; len(pending) > 0 && pending[0].Tier == tier; pending = pending[1:] {
			a := e.beginCharged(pending[0])
			if (!e.reinvoking || e.mayReinvoke(a.rule)) && e.match(&a) {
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
}

// define returns the definition of the object's kind. For a custom resource that takes its CRD.
func (e *evaluation) define() (*schema.Definition, error) {
	if e.definition.Type == nil {
		e.definition, e.definitionErr = e.cluster().Kinds().Definition(e.scope.API)
	}
	return &e.definition, e.definitionErr
}

func (e *evaluation) apply(a *attempt) {
	if e.isHousekeeping(a.rule) {
		e.record(a, Exempt, "the update only does housekeeping")
		return
	}
	before := e.env.Context.Object
	patched, ok := e.runOperations(a)
	if !ok {
		return
	}
	if e.reinvoking {
		patched = e.withoutRepeats(a.rule, patched)
	}
	e.trackWrites(a.rule, before, patched)
	after, heldBack := e.guardChange(a.rule, before, patched)
	switch {
	case after == before && heldBack != "" && a.rule.FailurePolicy == v1beta1.Fail && e.escapes(before, patched):
		e.cannotPatch(a, redact.Public(errors.New(heldBack+"; recreate the Pod")))
	case after == before && heldBack != "":
		e.record(a, Exempt, heldBack)
	case a.rule.Action != v1beta1.Enforce:
		e.recordWouldPatch(a, before, after)
	case after == before:
		e.record(a, Unchanged, e.whyUnchanged(a.rule))
	default:
		e.commit(a, before, after, heldBack)
	}
	if e.req.Trace && after != patched {
		e.traceHeldBack(a, after, patched, heldBack)
	}
}

// runOperations returns the object with the rule's patch. It records the outcome of a rule that fails.
func (e *evaluation) runOperations(a *attempt) (after *doc.Value, ok bool) {
	s := &e.env.Context
	before := s.Object
	definition, unjudged := e.define()
	if unjudged != nil && a.rule.Facts.WritesOnly("metadata") {
		unjudged = nil // that is alike in every kind
	}
	var failure error
	if unjudged == nil {
		s.GuessedListKeys = false
		unjudged = e.within(a, func() { after, failure = a.rule.Patch.Apply(&e.env, definition.Type) })
	}
	if unjudged == nil && s.GuessedListKeys && e.scope.API.Guessed && !e.req.AnyKind {
		unjudged = rule.MissingCRD(e.scope.API)
	}
	if unjudged == nil && failure == nil && after != before && a.rule.Action == v1beta1.Enforce {
		unjudged = e.allowances.of(a.rule).write(a.budget.Written())
	}
	if unjudged == nil && failure == nil && !sameKind(before, after) {
		failure = errChangedKind
	}
	if unjudged != nil {
		e.cannotJudge(a, unjudged)
	} else if failure != nil && !e.isDone(a.rule) {
		e.cannotPatch(a, failure)
	}
	return after, unjudged == nil && failure == nil
}

// commit makes the result of a rule the current object.
func (e *evaluation) commit(a *attempt, before, after *doc.Value, reason string) {
	r := a.rule
	e.env.Context.Object = after
	e.changes = append(e.changes, change{r, before, after, e.reinvoking})
	e.namespaceChanged = e.namespaceChanged || !r.Scope.System
	if e.reinvoking {
		reason = "it ran again, as a rule of the namespace had changed the object since"
	}
	if !e.onlyPatching {
		e.lastApplied.repeat(r, before, after, &e.definition, e.req)
	}
	if e.req.Trace && doc.Equal(before, after) {
		e.record(a, Unchanged, "its operations cancel each other out")
		return
	}
	outcome := e.record(a, Patched, reason)
	if e.req.Trace || e.req.Scanning {
		e.showChange(outcome, before, after)
	}
	if e.req.Trace {
		outcome.Overwrites = e.overwrites(outcome.ID, outcome.Before, outcome.After)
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
