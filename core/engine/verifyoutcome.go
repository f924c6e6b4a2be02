package engine

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// This file turns the checks of a Verify rule into its outcome: pins, rejections and the words of a trace.

// conclude records the outcome of a rule. original is the pod spec before any image was pinned.
func (e *evaluation) conclude(v *verification, original *doc.Value) {
	r, s, checks := v.rule, &e.env.Context, e.checks[v.first:v.end]
	before, after := s.Object, s.Object
	for _, c := range checks {
		if c.pinned != "" {
			after = after.With("spec", rule.WithImage(after.Get("spec"), original, c.item, c.pinned))
		}
	}
	isSpared := e.inheritImages(v, checks)
	if messages := e.imageFaults(r, checks); messages != nil {
		e.refuse(&v.attempt, messages)
		return
	}
	// With failurePolicy Ignore, the images that could be verified are pinned all the same.
	if r.Action == v1beta1.Enforce {
		s.Object = after
	}
	switch {
	case isSpared && v.budget.Err() == nil: // that is its outcome, even if the registry of a spared image is down
	case v.err != nil:
		e.cannotJudge(&v.attempt, v.err)
	case !slices.ContainsFunc(checks, func(c imageCheck) bool { return c.verified }):
		e.record(&v.attempt, Unchanged, "the update leaves the images alone")
	case after == before || !r.Verify.PinOnly && (r.Action != v1beta1.Enforce || e.req.Scanning):
		if e.req.Trace || e.req.Scanning { // in an admission nothing reads this outcome, which costs a fifth of the rule's time
			e.record(&v.attempt, Verified, e.describeVerified(r, checks))
		}
	case r.Action != v1beta1.Enforce:
		e.recordWouldPatch(&v.attempt, before, after)
	default:
		outcome := e.record(&v.attempt, Patched, "")
		if e.req.Trace || e.req.Scanning {
			e.showChange(outcome, before, after)
		}
	}
}

// inheritImages takes back the faults of the images that are spared in the object's workload, and reports whether that is all.
func (e *evaluation) inheritImages(v *verification, checks []imageCheck) (isSpared bool) {
	var items []selector.Item
	for _, c := range checks {
		if c.fault != "" || c.unanswered {
			items = append(items, c.item)
		}
	}
	if items == nil {
		return false
	}
	faulty := v.attempt
	faulty.items, faulty.spared = items, nil
	isSpared = e.inherit(&faulty)
	judged := slices.Clone(checks)
	for _, s := range faulty.spared {
		checks[slices.IndexFunc(checks, func(c imageCheck) bool { return c.item.Value == s.Value })].fault = ""
	}
	for faulty.lowerAction() {
		isOther := func(c imageCheck) bool {
			return !slices.ContainsFunc(faulty.items, func(item selector.Item) bool { return item.Value == c.item.Value })
		}
		e.refuse(&faulty, e.imageFaults(faulty.rule, slices.DeleteFunc(slices.Clone(judged), isOther)))
	}
	return isSpared
}

// imageFaults returns one message for each image that fails.
func (e *evaluation) imageFaults(r *rule.Rule, checks []imageCheck) (messages []string) {
	for _, c := range checks {
		if c.fault == "" || len(messages) == maxRejections {
			continue
		}
		message := redact.Line("the image "+redact.Shorten(c.text, tracedSize)+" "+c.fault, maxMessage)
		if !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	if messages != nil && e.req.Secrets == HideSecrets && e.readsSecret(r, itemReads(r)) {
		return []string{redact.Withheld}
	}
	return messages
}

// describeVerified returns "" without a trace.
func (e *evaluation) describeVerified(r *rule.Rule, checks []imageCheck) string {
	switch {
	case !e.req.Trace || e.readsSecret(r, itemReads(r)):
		return ""
	case r.Verify.PinOnly && e.isPod():
		return "the images have digests already"
	case r.Verify.PinOnly:
		return "only the images of Pods are pinned"
	}
	var texts []string
	for _, c := range checks {
		if c.verified {
			texts = append(texts, c.text)
		}
	}
	return redact.Line("signed as the rule asks: "+strings.Join(slices.Compact(texts), ", "), maxMessage)
}

// traceOtherImages gives the reason of a rule that did not match for want of an image.
func (e *evaluation) traceOtherImages(a *attempt) {
	if a.trace == nil {
		return
	}
	var b budget.Budget
	isCovered := func(item selector.Item) bool { return a.rule.Verify.Covers(item.Value, &b) }
	outcome := &e.result.Outcomes[len(e.result.Outcomes)-1]
	if outcome.Status == NoMatch && !slices.ContainsFunc(rule.ImageItems(e.env.Context.Ref(eval.PodSpec)), isCovered) {
		outcome.Reason = "no container or volume has an image that spec.verify.images matches"
	}
}
