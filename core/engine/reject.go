package engine

import (
	"dragnet/api/v1beta1"
	"dragnet/core/doc"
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
		if reason := e.excuse(&a); reason != "" {
			e.record(&a, Exempt, reason)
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

// excuse returns why a request that matches the rule gets through all the same, or "".
func (e *evaluation) excuse(a *attempt) (reason string) {
	with, without := e.addition()
	if with == nil && !e.isHousekeeping() {
		return ""
	}
	current := e.env.Scope.Object
	matches := func(object *doc.Value) bool {
		e.env.Scope.Object = object
		return a.rule.Match.Holds(&e.env)
	}
	err := e.within(a, func() {
		switch {
		case !matches(visible(e.stored())):
		case with == nil:
			reason = "the stored object breaks the rule too, and the update only does housekeeping"
		case !matches(with) || matches(without):
			reason = "the stored object breaks the rule too, and what the request adds does not"
		}
	})
	if e.env.Scope.Object = current; err != nil {
		return ""
	}
	return reason
}

func (e *evaluation) deny(r *rule.Rule, message string) {
	rejection := r.ID()
	if message != "" {
		rejection += `: "` + message + `"`
	}
	e.result.Rejections = append(e.result.Rejections, rejection)
}
