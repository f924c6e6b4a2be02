package engine

import (
	"cmp"

	"dragnet/core/doc"
)

// Change is a change of the object that no rule's patch shows, with its reason. It follows Request.Secrets.
type Change struct {
	Reason string    `json:"reason"`
	Patch  doc.Patch `json:"patch"`
	// Before and After are the objects between which Patch leads.
	Before, After *doc.Value `json:"-"`
}

// NewChange describes the way from one object to another.
func NewChange(reason string, before, after *doc.Value) Change {
	return Change{reason, doc.Diff(before, after), before, after}
}

// traceHeldBack adds what a guard has taken out of the rule's patch to the rule's outcome, if that is the latest.
func (e *evaluation) traceHeldBack(a *attempt, allowed, wanted *doc.Value, reason string) {
	last := len(e.result.Outcomes) - 1
	if last < 0 || e.result.Outcomes[last].Rule != a.rule || e.traced >= tracedTotal {
		return
	}
	reason = cmp.Or(reason, "a debug or resize request can change only its own containers")
	change := NewChange(reason, e.secrets.Object(allowed), e.secrets.Object(wanted))
	if len(change.Patch) == 0 {
		return
	}
	e.traced += a.budget.Written()
	outcome := &e.result.Outcomes[last]
	outcome.HeldBack = append(outcome.HeldBack, change)
	if outcome.Status == Unchanged {
		outcome.Reason = reason
	}
}

// restoreFrozenFields gives the fields that rules patched at creation their stored values.
func (e *evaluation) restoreFrozenFields() {
	patched := e.env.Context.Object
	restored := e.update.Restore(patched)
	e.env.Context.Object = restored
	if e.req.Trace && restored != patched {
		const reason = "these fields were patched at creation and cannot change"
		e.result.Restored = new(NewChange(reason, e.secrets.Object(patched), e.secrets.Object(restored)))
	}
}
