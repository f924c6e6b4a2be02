package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// maxRejections is as many items of one rule as anyone reads in a denial.
const maxRejections = 50

// reject runs the Reject rules on the current object.
func (e *evaluation) reject() {
	for _, r := range e.find(v1beta1.TypeReject, v1beta1.MinTier) {
		if e.namedLater() && (r.Action != v1beta1.Enforce || readsName(r)) {
			continue
		}
		a := e.beginCharged(r)
		for more := e.judgesWrite(&a) && e.match(&a); more; more = a.lowerAction() {
			e.rejectItems(&a)
		}
	}
}

func (e *evaluation) rejectItems(a *attempt) {
	if a.rule.Action != v1beta1.Enforce && e.namedLater() {
		return
	}
	switch reason, err := e.allowExisting(a); {
	case err != nil:
		e.cannotJudge(a, err)
	case reason != "":
		e.record(a, Exempt, reason)
	case !e.inherit(a):
		e.refuse(a, e.messages(a))
	}
}

// refuse rejects the request or, for a rule that does not enforce, says that it would.
func (e *evaluation) refuse(a *attempt, messages []string) {
	r, text, note := a.rule, strings.Join(messages, "; "), ""
	expired := e.expiredException(a)
	if expired != nil {
		note = " (" + expired.DescribeExpiry() + ")"
	}
	if r.Action != v1beta1.Enforce {
		e.record(a, WouldReject, strings.TrimSpace(text+note))
		e.warn(r, strings.TrimSuffix("would reject this: "+text, ": ")+note)
		return
	}
	e.record(a, Rejected, strings.TrimSpace(text+note))
	for _, message := range messages {
		e.deny(r, message)
	}
	if expired != nil {
		e.result.Expired = append(e.result.Expired, r.ID()+": "+expired.DescribeExpiry())
	}
}

// namedLater reports whether the validating call will see the object with a name that it lacks now. The
// API server shows a warning from both calls only once if their text is the same.
func (e *evaluation) namedLater() bool {
	return e.req.Mutating && e.input.Get("metadata", "name").Text() == "" && e.input.Get("metadata", "generateName").Text() != ""
}

// readsName reports whether a rule's CEL reads the name, and so could fail on an object that is yet to get one.
func readsName(r *rule.Rule) bool {
	isName := func(keys []string) bool {
		return doc.Overlap(keys, []string{"metadata", "name"}) || doc.Overlap(keys, []string{eval.RefsKey, eval.Request, "name"})
	}
	return slices.ContainsFunc(r.Match.Criteria, func(c rule.Criterion) bool { return c.CEL != nil && slices.ContainsFunc(c.Reads(), isName) })
}

// messages returns one for each item. The rule has matched, so it rejects even if its template fails.
func (e *evaluation) messages(a *attempt) []string {
	messages := make([]string, min(len(a.items), maxRejections))
	in := render.Input{Context: &e.env.Context}
	var failure error
	err := e.within(a, func() {
		for i := range messages {
			in.Item = a.items[i]
			message, err := messageFor(a.rule, &in)
			messages[i] = redact.Lines(message, maxMessage)
			failure = cmp.Or(failure, err)
		}
	})
	if err := cmp.Or(err, failure); err != nil {
		e.noteMissing(a.rule, err)
		e.warn(a.rule, "has a rejectMessage that failed: "+e.errorText(a.rule, err))
	}
	if e.req.Secrets == HideSecrets && e.messageReadsSecret(a.rule) {
		return []string{redact.Withheld}
	}
	if more := len(a.items) - len(messages); more > 0 {
		messages = append(messages, fmt.Sprintf("and %d more", more))
	}
	return messages
}

// messageFor falls back on rejectMessage as a ValidatingAdmissionPolicy does on its message.
func messageFor(r *rule.Rule, in *render.Input) (string, error) {
	if r.MessageExpression == nil {
		return r.Message.Render(in)
	}
	in.Context.Item = in.Item.Value
	message, failure := r.MessageExpression.Text(in.Context)
	in.Context.Item = nil
	if message = strings.TrimSpace(message); message != "" {
		return message, nil
	}
	message, err := r.Message.Render(in)
	if message == "" {
		err = cmp.Or(err, failure)
	}
	return message, err
}

func (e *evaluation) deny(r *rule.Rule, message string) {
	e.result.Rejections = append(e.result.Rejections, describeRejection(r.ID(), message))
}

func (e *evaluation) messageReadsSecret(r *rule.Rule) bool {
	if x := r.MessageExpression; x != nil && (e.readsSecret(r, x.Paths()) || x.ItemReads() != nil && e.readsSecret(r, itemReads(r))) {
		return true
	}
	return e.readsSecret(r, r.Message.Reads()) || render.OutlineOf(r.Message).ReadsItem() && e.readsSecret(r, itemReads(r))
}
