package rules

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/singleton"
	"dragnet/core/rule"
)

// replicasPoll is how soon the status of an exception is tried again while not every replica is known to have it.
const replicasPoll = 100 * time.Millisecond

// followExceptions has the status of each ModRuleException written. It goes by the Loader and has no watch of its own, so it
// can start before their CRD is installed.
func (w *StatusWriter) followExceptions(mgr manager.Manager) error {
	options := singleton.Options(true)
	options.MaxConcurrentReconciles = writers
	return builder.ControllerManagedBy(mgr).Named("exception-status").WithOptions(options).
		WatchesRawSource(w.loader.exceptions.toReport.Source()).Complete(reconcile.Func(w.reconcileException))
}

func (w *StatusWriter) reconcileException(ctx context.Context, request reconcile.Request) (result reconcile.Result, err error) {
	e, now := w.loader.exceptionOf(request.NamespacedName), time.Now()
	if e == nil {
		return result, nil
	}
	v, decided := w.judgeException(e, now)
	if !decided {
		return reconcile.Result{RequeueAfter: replicasPoll}, nil
	}
	if e.compiled != nil && e.compiled.Until.After(now) {
		result.RequeueAfter = e.compiled.Until.Sub(now)
	}
	stored := &StoredException{*e.stored.clone()}
	status := stored.ReadStatus()
	setReady(&status, v, stored.Generation)
	if err := w.writeStatus(ctx, stored, stored.ReadStatus(), status); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

func (w *StatusWriter) judgeException(e *exceptionEntry, now time.Time) (v registration.Condition, decided bool) {
	select {
	case <-w.loader.Loaded():
	default:
		return v, false
	}
	if len(e.errors) > 0 {
		return registration.Condition{Reason: v1beta1.ReasonInvalid, Message: errorLines(e.errors)}, true
	}
	if e.compiled.Expired(now) {
		return registration.Condition{Reason: v1beta1.ReasonExpired, Message: expirySentence(e.compiled)}, true
	}
	if e.stopped.Reason != "" {
		return e.stopped, true
	}
	rules, problems := w.loader.store.Snapshot(), []string(nil)
	for _, name := range e.compiled.Rules {
		switch r := rules.Get(rules.SystemNamespace(), name); {
		case r == nil:
			problems = append(problems, fmt.Sprintf("no rule %s is in effect in %s", name, rules.SystemNamespace()))
		case e.compiled.WhyNotFor(r) != "":
			problems = append(problems, e.compiled.WhyNotFor(r))
		case r.Type != v1beta1.TypeGenerate:
			// The registration decides on a version of a rule, with its exceptions, once every replica has that.
			if _, decided := w.registration.State().Of(r); !decided {
				return v, false
			}
		}
	}
	v = registration.Condition{Ready: true, Reason: v1beta1.ReasonActive, Message: "The exception is in effect."}
	if len(problems) == len(e.compiled.Rules) {
		v = registration.Condition{Reason: v1beta1.ReasonNoRule, Message: "The exception has no effect: " + strings.Join(problems, "; ") + "."}
	} else if problems != nil {
		v.Message = "The exception is in effect, but " + strings.Join(problems, "; ") + "."
	}
	return v, true
}

func expirySentence(e *rule.Exception) string {
	return "The" + strings.TrimPrefix(e.DescribeExpiry(), "the") + "."
}

// noteExpiredEntries adds the entries of spec.exceptions that have expired to the message of a rule. It returns how soon
// the next one does, or 0. r may be nil.
func noteExpiredEntries(v *registration.Condition, r *rule.Rule, now time.Time) (again time.Duration) {
	if r == nil {
		return 0
	}
	entries := r.AsWritten().ExceptionsIn("")
	for e := range entries {
		if e.Expired(now) {
			v.Message += "\n" + expirySentence(e)
		}
	}
	if next := rule.NextExpiry(entries, now); !next.IsZero() {
		return next.Sub(now)
	}
	return 0
}
