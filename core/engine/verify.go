package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/core/kube"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// maxFetches bounds the images that one request may have fetched. The largest Pods in real use have some 40 containers.
const maxFetches = 256

// verification is one Verify rule on its way through a request. Its checks are e.checks[first:end].
type verification struct {
	attempt
	first, end int
	// err says that the rule could not judge some image.
	err error
}

// imageCheck is one container under one Verify rule.
type imageCheck struct {
	// verification is the index of the rule in e.verifications.
	verification int
	container    *doc.Value
	// text is the image as the container has it.
	text  string
	query image.Query
	// leftAlone says that the stored object has the same image, and covered that the rule applied to it there too.
	leftAlone, covered bool
	// pinned, unless empty, is the image that a Pod is to get.
	pinned string
	// fault goes on from the name of an image that fails the rule.
	fault string
	// settled says that no further answer is needed, and verified that the image has passed.
	settled, verified bool
	// unanswered says that the registry could not be asked.
	unanswered bool
}

// verify runs the Verify rules on the current object, and pins the images of a Pod. What no cache can answer is fetched
// for all rules at once, so that a slow registry does not use up the time of another.
func (e *evaluation) verify() {
	for _, r := range e.find(v1beta1.TypeVerify, v1beta1.MinTier) {
		v := verification{attempt: e.beginCharged(r)}
		if r.Action != v1beta1.Enforce && e.namedLater() || !e.judgesWrite(&v.attempt) {
			continue
		}
		if !e.match(&v.attempt) {
			e.traceOtherImages(&v.attempt)
			continue
		}
		for more := true; more; more = !e.namedLater() && v.lowerAction() {
			if v.rule.Action == v1beta1.Enforce || !e.namedLater() {
				v.first = len(e.checks)
				e.addChecks(&v)
				e.verifications = append(e.verifications, v)
			}
		}
	}
	if len(e.verifications) == 0 {
		return
	}
	e.fetchImages(false)
	e.fetchImages(true)
	original := e.env.Context.Object
	for i := range e.verifications {
		e.conclude(&e.verifications[i], original)
	}
}

func (e *evaluation) isPod() bool { return e.scope.API.Kind.GroupKind() == kube.PodKind }

// addChecks decides what it can without waiting.
func (e *evaluation) addChecks(v *verification) {
	coveredBefore := e.findInStored(v)
	for _, item := range v.items {
		text := item.Value.Get("image").Text()
		ref, valid := image.Parse(text)
		c := imageCheck{verification: len(e.verifications), container: item.Value, text: text, settled: true}
		c.query = image.Query{Ref: ref, Trust: &v.rule.Verify.Trust}
		e.compareWithStored(&c, coveredBefore)
		switch {
		case e.spares(v.rule, &c):
		case !valid:
			c.fault = "is not a valid image name"
		case v.rule.Verify.PinOnly && (ref.Digest != "" || !e.isPod() || e.req.InOutage):
			c.verified = true
		default:
			c.settled = false
			if answer := e.images().Cached(c.query); answer != nil {
				e.judgeImage(v, &c, answer)
			}
		}
		e.checks = append(e.checks, c)
	}
	v.end = len(e.checks)
}

// findInStored returns the containers of the object that an update replaces to which the rule applies, also with the
// action of the current exception.
func (e *evaluation) findInStored(v *verification) (items []selector.Item) {
	if e.stored() == nil || e.req.Scanning {
		return nil
	}
	s := &e.env.Context
	current := s.Object
	s.Object, e.refs.judgingStored = visible(e.stored()), true
	var found rule.Finding
	v.err = e.within(&v.attempt, func() { found = v.rule.Find(&e.env) })
	s.Object, e.refs.judgingStored = current, false
	for _, spared := range found.Spared {
		if v.exception != nil && spared.By.Action == v.exception.Action {
			items = append(items, spared.Item)
		}
	}
	return append(items, found.Items...)
}

// compareWithStored takes a Pod's tag for the digest that it was pinned to. Resolving it again would restart the container
// whenever an unchanged manifest is applied after the tag has moved.
func (e *evaluation) compareWithStored(c *imageCheck, coveredBefore []selector.Item) {
	if e.stored() == nil || e.req.Scanning {
		return
	}
	stored := e.storedContainer(c.container)
	was := stored.Get("image").Text()
	_, digest, _ := strings.Cut(was, "@")
	if e.isPod() && !e.req.RejectOnly && c.query.Digest == "" && was == image.Pin(c.text, digest) {
		c.pinned, c.query.Digest = was, digest
	}
	c.leftAlone = was == cmp.Or(c.pinned, c.text)
	c.covered = c.leftAlone && slices.ContainsFunc(coveredBefore, func(item selector.Item) bool { return item.Value == stored })
}

// spares reports whether an update may keep an image unjudged. A workload's new template leads to new Pods, whose
// rejection is best given early.
func (e *evaluation) spares(r *rule.Rule, c *imageCheck) bool {
	switch {
	case !c.leftAlone:
		return false
	case r.Verify.PinOnly:
		return true
	case !c.covered:
		return false
	}
	return e.isPod() || r.AllowExisting || doc.Equal(podTemplate(e.env.Context.Object), podTemplate(e.stored()))
}

// fetchImages judges the images that are still pending. With recent, those are the ones that an earlier answer has failed.
func (e *evaluation) fetchImages(recent bool) {
	var queries []image.Query
	for i := range e.checks {
		c := &e.checks[i]
		c.query.Recent = recent
		if c.isPending() && len(queries) <= maxFetches && !slices.Contains(queries, c.query) {
			queries = append(queries, c.query)
		}
	}
	if queries == nil {
		return
	}
	var answers []*image.Answer
	if len(queries) <= maxFetches {
		answers = e.images().Fetch(e.refs.ctx, queries)
		e.allowances.queueAgain()
	}
	for i := range e.checks {
		c := &e.checks[i]
		if !c.isPending() {
			continue
		}
		if answers == nil {
			c.fault = fmt.Sprintf("is one of more than %d images that are not yet verified, which is too many for one request", maxFetches)
			c.settled = true
			continue
		}
		v, answer := &e.verifications[c.verification], answers[slices.Index(queries, c.query)]
		if answer.Err == nil {
			e.judgeImage(v, c, answer)
			continue
		}
		// An outage takes back no rejection, and does not stop a workload that keeps its image.
		c.settled = true
		if c.fault == "" && !c.covered {
			c.unanswered = true
			v.err = cmp.Or(v.err, redact.Public(fmt.Errorf("the image %s: %w", c.text, answer.Err)))
		}
	}
}

func (c *imageCheck) isPending() bool { return !c.settled && c.query.Recent == (c.fault != "") }

func (e *evaluation) judgeImage(v *verification, c *imageCheck, answer *image.Answer) {
	s, r := &e.env.Context, v.rule
	current := s.Object
	err := e.within(&v.attempt, func() {
		e.refs.fixLookups()
		s.Item = c.container
		c.fault = r.Verify.Judge(answer, &e.env)
	})
	s.Object, s.Item, e.refs.lookupsFixed = current, nil, false
	c.settled = c.fault == "" || err != nil
	needsDigest := c.fault == "" && c.query.Digest == "" && e.isPod()
	switch {
	case err != nil:
		c.fault, v.err = "", cmp.Or(v.err, err)
		return
	case !needsDigest:
	case c.leftAlone:
		c.fault = "runs without a digest, so nobody can tell what was pulled; create the Pod again"
	case e.req.InOutage:
		c.fault = "needs a digest"
	case e.req.RejectOnly && r.Action == v1beta1.Enforce:
		c.fault = "is not pinned to a digest: another webhook set it after Dragnet's mutating call, or that call failed"
	default:
		c.pinned = image.Pin(c.text, answer.Digest)
	}
	c.verified = c.fault == ""
}

// conclude records the outcome of a rule. original is the object before any image was pinned.
func (e *evaluation) conclude(v *verification, original *doc.Value) {
	r, s, checks := v.rule, &e.env.Context, e.checks[v.first:v.end]
	before, after := s.Object, s.Object
	for _, c := range checks {
		if c.pinned != "" {
			after = withImage(after, original, c.container, c.pinned)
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
	faulty := v.attempt
	faulty.items, faulty.spared = nil, nil
	for i, c := range checks {
		if c.fault != "" || c.unanswered {
			faulty.items = append(faulty.items, v.items[i])
		}
	}
	if faulty.items == nil {
		return false
	}
	isSpared = e.inherit(&faulty)
	judged := slices.Clone(checks)
	for _, s := range faulty.spared {
		checks[slices.IndexFunc(checks, func(c imageCheck) bool { return c.container == s.Value })].fault = ""
	}
	for faulty.lowerAction() {
		isOther := func(c imageCheck) bool {
			return !slices.ContainsFunc(faulty.items, func(item selector.Item) bool { return item.Value == c.container })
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
	isCovered := func(m doc.Member) bool { return a.rule.Verify.Covers(m.Value, &b) }
	outcome := &e.result.Outcomes[len(e.result.Outcomes)-1]
	if outcome.Status == NoMatch && !slices.ContainsFunc(e.env.Context.Ref(eval.Containers).Members(), isCovered) {
		outcome.Reason = "no container has an image that spec.verify.images matches"
	}
}
