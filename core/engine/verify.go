package engine

import (
	"cmp"
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/image"
	"dragnet/core/kube"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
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

// imageCheck is one container or image volume under one Verify rule.
type imageCheck struct {
	// verification is the index of the rule in e.verifications.
	verification int
	item         selector.Item
	// text is the image as the item has it.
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
	original := e.env.Context.Object.Get("spec")
	for i := range e.verifications {
		e.conclude(&e.verifications[i], original)
	}
}

func (e *evaluation) isPod() bool { return e.scope.API.Kind.GroupKind() == kube.PodKind }

// addChecks decides what it can without waiting.
func (e *evaluation) addChecks(v *verification) {
	stored := e.findInStored(v)
	for _, item := range v.items {
		text := item.Value.Get("image").Text()
		parsed := v.rule.Verify.Parse(text)
		query := image.Query{Ref: parsed.Ref, Trust: &v.rule.Verify.Trust}
		e.checks = append(e.checks, imageCheck{verification: len(e.verifications), item: item, text: text, query: query, settled: true})
		c := &e.checks[len(e.checks)-1]
		e.compareWithStored(c, stored)
		switch {
		case e.spares(v.rule, c):
		case !parsed.Valid:
			c.fault = "is not a valid image name"
		case v.rule.Verify.PinOnly && (parsed.Digest != "" || !e.isPod() || e.req.InOutage):
			c.verified = true
		default:
			c.settled = false
			if answer := e.images().Cached(c.query); answer != nil {
				e.judgeImage(v, c, answer)
			}
		}
	}
	v.end = len(e.checks)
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
		s.Item = c.item.Value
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
