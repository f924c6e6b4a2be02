package engine

import (
	"dragnet/api/v1beta1"
	"dragnet/core/render"
	"dragnet/core/rule"
)

// reject runs the Reject rules on the current object.
func (e *evaluation) reject() {
	for _, r := range e.find(v1beta1.TypeReject, v1beta1.MinTier) {
		a := e.begin(r)
		if !e.match(&a) {
			continue
		}
		if e.isHousekeeping() && e.storedMatches(&a) {
			e.record(&a, Exempt, "the stored object breaks the rule too, and the update only does housekeeping")
			continue
		}
		// The rule has matched, so it rejects even if its message fails.
		var message string
		var failure error
		if err := e.within(&a, func() { message, failure = r.Message.Render(&render.Input{Scope: &e.env.Scope}) }); err != nil {
			message, failure = "", err
		}
		if failure != nil {
			e.warn(r, "has a rejectMessage that failed: "+failure.Error())
		}
		message = printable(message, maxMessage, "\n\t")
		e.record(&a, Rejected, message)
		e.deny(r, message)
	}
}

func (e *evaluation) storedMatches(a *attempt) (holds bool) {
	current := e.env.Scope.Object
	e.env.Scope.Object = visible(e.stored())
	err := e.within(a, func() { holds = a.rule.Match.Holds(&e.env) })
	e.env.Scope.Object = current
	return holds && err == nil
}

func (e *evaluation) deny(r *rule.Rule, message string) {
	rejection := r.ID()
	if message != "" {
		rejection += `: "` + message + `"`
	}
	e.result.Rejections = append(e.result.Rejections, rejection)
}
