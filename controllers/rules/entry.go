package rules

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/core/rule"
)

// entry is what has come of one version of a rule. It is replaced, and never changed.
type entry struct {
	stored *Stored
	// size counts against the allowance. Until the rule has been compiled, it is that of the text alone.
	size int
	// compiled is nil if there are errors, or if the rule is over the allowance.
	compiled *rule.Rule
	errors   field.ErrorList
	// stopped says why a rule without errors has no effect, or is zero.
	stopped registration.Condition
}

func (e *entry) key() client.ObjectKey { return client.ObjectKeyFromObject(e.stored) }

// inEffect returns the rule, or nil. e may be nil.
func (e *entry) inEffect() *rule.Rule {
	if e == nil || e.stopped.Reason != "" {
		return nil
	}
	return e.compiled
}

// digest leaves out whether the rule is stopped, which each replica finds out in its own time. e may be nil.
func (e *entry) digest() digest {
	if e == nil {
		return 0
	}
	return digestOf(e.stored.UID, e.stored.Generation)
}

// compile returns e with its rule or its errors, and its full size.
func (l *Loader) compile(e entry) *entry {
	wasOver := e.stopped == overAllowance
	e.compiled, e.errors = e.stored.Compile(l.store.Snapshot().SystemNamespace())
	e.size, e.stopped = fullSize(e.stored.Spec, e.compiled), registration.Condition{}
	if len(e.errors) > 0 {
		// The errors quote the rule's values, so they are for those who may read its status.
		l.log.Info("A ModRule is invalid and has no effect; its status says why", "rule", e.key().String())
	}
	// A rule that was stopped stays so until the API server has answered.
	if e.hasAuthor() && (wasOver || e.stored.StopReason() != "") {
		e.stopped = stoppedForAuthor(v1beta1.Kind, "The rights of the rule's author have yet to be confirmed.")
	}
	return &e
}
