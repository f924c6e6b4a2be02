package engine

import (
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// lowerAction moves the attempt on to the items that an exception lets the rule only warn of, or else only audit.
// It reports false if none are left.
func (a *attempt) lowerAction() bool {
	for _, action := range [...]v1beta1.ExceptionAction{v1beta1.ExceptionWarn, v1beta1.ExceptionAudit} {
		has := func(s rule.Spared) bool { return s.By.Action == action }
		first := slices.IndexFunc(a.spared, has)
		if first < 0 {
			continue
		}
		a.rule, a.exception, a.items = a.rule.WithAction(action), a.spared[first].By, nil
		for _, s := range a.spared {
			if has(s) {
				a.items = append(a.items, s.Item)
			}
		}
		a.spared = slices.DeleteFunc(slices.Clone(a.spared), has)
		return true
	}
	return false
}

// recordException records that the rule is skipped. owner names the workload that has the exception, if it is not the object.
func (e *evaluation) recordException(a *attempt, exception *rule.Exception, owner string) {
	reason := "there is an exception"
	if owner != "" {
		reason += " for " + owner
	}
	reason += ": " + exception.Reason
	if exception.Scope != nil {
		reason += " (" + v1beta1.ExceptionKind + " " + exception.ID() + ")"
	}
	e.record(a, Exempt, redact.Line(reason, maxMessage)).Exception = exception
}

// expiredException returns one that used to spare what the rule refuses, or nil. The search has a budget of its own, so
// that it cannot change the verdict.
func (e *evaluation) expiredException(a *attempt) (expired *rule.Exception) {
	search := e.beginCharged(a.rule)
	_ = e.within(&search, func() { expired = a.rule.ExpiredException(&e.env, a.items) })
	return expired
}
