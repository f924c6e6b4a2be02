// Package engine holds Evaluate, the one decision path: patch by tier, guard, verify, reject, then generate.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// evaluation is the state of one call of Evaluate.
type evaluation struct {
	rules  *store.Snapshot
	req    *Request
	result *Result
	// input is the object of the request as rules see it.
	input *doc.Value
	refs  refs

	// scope is the request as the Scope of a rule sees it.
	scope   rule.Request
	secrets redact.Tracker

	stepsSinceDeadlineCheck int
	// These count the bytes that rules have put into the trace, and into other objects.
	traced, generated int
	// allowances points to ownAllowances, or to those of the evaluation that this one is part of.
	allowances    *allowances
	ownAllowances allowances
	// onlyPatching and through are set for such a part: it finds what a new object would become, or judges the write of a subresource.
	onlyPatching bool
	through      *subresourceWrite
	patching

	// defersRejects says that a validating call is going to run the Reject rules; see Request.Mutating.
	defersRejects                   bool
	housekeeping, housekeepingKnown bool
	owners                          owners

	*scratch
}

// scratch is the memory that evaluations pass on to each other.
type scratch struct {
	env           selector.Env
	candidates    []*rule.Rule
	matched       []attempt
	changes       []change
	verifications []verification
	checks        []imageCheck
}

var evaluations = sync.Pool{New: func() any { return &evaluation{scratch: &scratch{}} }}

// Evaluate judges a request. A rule that cannot do its work is skipped or refuses the request, as its
// failure policy says, so there is no error. It is safe for concurrent use.
func Evaluate(ctx context.Context, rules *store.Snapshot, req *Request) *Result {
	e := evaluations.Get().(*evaluation)
	e.allowances = &e.ownAllowances
	e.allowances.init(req.Queue, cmp.Or(req.Object, req.OldObject))
	return e.evaluate(ctx, rules, req)
}

// evaluateWithin judges another request on behalf of the current one.
func (e *evaluation) evaluateWithin(req *Request, adjust func(inner *evaluation)) *Result {
	inner := evaluations.Get().(*evaluation)
	inner.allowances = e.allowances
	adjust(inner)
	req.Trace, req.Generate = false, false
	return inner.evaluate(e.refs.ctx, e.rules, req)
}

// evaluate puts e back into the pool.
func (e *evaluation) evaluate(ctx context.Context, rules *store.Snapshot, req *Request) *Result {
	defer e.release()
	subject := req.Object
	if req.Operation == v1beta1.Delete {
		subject = req.OldObject
	}
	e.rules, e.req, e.input = rules, req, visible(subject)
	e.result = &Result{Input: e.input, Object: e.input}
	e.refs = refs{ctx: ctx, evaluation: e}
	s := &e.env.Context
	s.Object, s.Namespace, s.Now, s.Deleting = e.input, req.Namespace, req.Now, req.Operation == v1beta1.Delete
	s.Refs, s.Series = &e.refs, cmp.Or(req.Series, new(doc.Series))
	e.describeScope()
	e.trackSecrets()
	if fault := e.runRecovering(); fault != nil {
		e.failEveryRule(fault)
	}
	return e.result
}

// runRecovering returns a panic outside the work of any one rule as an error.
func (e *evaluation) runRecovering() (fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Errorf("internal error: %v", cause)
		}
	}()
	e.result.Excluded = e.whyExcluded()
	if e.result.Excluded == "" {
		e.run()
	} else if e.req.FromFile && slices.ContainsFunc(ruleTypes, e.anyWouldMatch) {
		e.result.LeftOut = []string{e.result.Excluded}
	}
	if e.req.Trace {
		e.traceLateMatches()
		e.traceRulesOutOfScope()
		e.result.Shown = e.secrets.Object(e.result.Object)
	}
	return nil
}

var ruleTypes = []v1beta1.RuleType{v1beta1.TypePatch, v1beta1.TypeVerify, v1beta1.TypeReject, v1beta1.TypeGenerate}

func (e *evaluation) anyWouldMatch(ruleType v1beta1.RuleType) bool {
	return e.runsType(ruleType) && slices.ContainsFunc(e.find(ruleType, v1beta1.MinTier), e.wouldMatch)
}

func (e *evaluation) describeScope() {
	req, kind := e.req, kube.KindOf(e.input)
	e.scope = rule.Request{
		Operation: req.Operation, API: kube.API{Resource: req.Resource, Version: kind.Version, Kind: kind},
		Namespace: req.Namespace, Labels: &e.refs, FromKind: req.Resource.Name == "", AnyKind: req.AnyKind,
	}
	if e.scope.FromKind {
		e.scope.API, _ = e.cluster().Kinds().Of(kind)
		// Only that subresource can add a debug container.
		debugging := []string{"spec", "ephemeralContainers"}
		if e.scope.API.Resource == kube.Pods && e.stored() != nil && e.input.Get(debugging...).Len() > e.stored().Get(debugging...).Len() {
			e.scope.API.Subresource = "ephemeralcontainers"
		}
	}
}

func (e *evaluation) run() {
	s := &e.env.Context
	if e.runsType(v1beta1.TypePatch) {
		e.patch()
	}
	if e.onlyPatching {
		e.result.Object = s.Object
		return
	}
	e.verify()
	patched, before := s.Object, *e.result
	s.Object, e.defersRejects = e.lastApplied.write(patched, e.input, e.stored()), e.req.Mutating
	e.reject()
	if s.Object != patched && e.refs.authoredValue != nil && !e.req.FromFile {
		// A rule read what the author wrote. The next call could not tell that from what was patched
		// into the annotation, and would judge otherwise, so the annotation stays as it came.
		s.Object, *e.result = patched, before
		e.reject()
	}
	if e.defersRejects && e.result.Rejections != nil {
		// No validating call follows a denial, so this one gives all the reasons.
		e.defersRejects, *e.result = false, before
		e.reject()
	}
	if !e.defersRejects {
		e.rejectThroughSubresource()
	}
	e.result.Object, e.result.Patch = s.Object, doc.Diff(e.input, s.Object)
	if e.req.Generate {
		e.generate()
	}
}

func (e *evaluation) release() {
	e.env.Reset()
	clear(e.matched)
	clear(e.changes)
	e.changes = e.changes[:0]
	clear(e.verifications)
	clear(e.checks)
	e.verifications, e.checks = e.verifications[:0], e.checks[:0]
	*e = evaluation{scratch: e.scratch}
	evaluations.Put(e)
}

// visible hides what rules must not see. Diff is given the same view, so a patch leaves it in place.
func visible(object *doc.Value) *doc.Value {
	return object.Without(eval.RefsKey).WithPath([]string{"metadata", "managedFields"}, nil)
}

// whyExcluded returns why no rule applies to the request, or "".
func (e *evaluation) whyExcluded() string {
	api, namespace := e.scope.API, e.req.Namespace
	switch {
	case e.input.Kind() != doc.Object:
		return "the request has no object"
	case rule.NeverSent(api) && !e.req.AnyKind:
		return "requests for " + api.String() + " never reach a rule"
	case api.Kind.GroupKind() == kube.NamespaceKind && guard.OptedOut(e.input), namespace != "" && e.cluster().OptedOut(namespace):
		return "the namespace is labelled " + v1beta1.IgnoreLabel + "=true"
	case e.req.Exclusions != nil:
		return e.req.Exclusions.Excludes(api.Resource, namespace, e.input.Get("metadata", "name").Text())
	}
	return ""
}

// find returns the rules that may be in scope and match the current object. The result is valid until the next call.
func (e *evaluation) find(ruleType v1beta1.RuleType, fromTier int) []*rule.Rule {
	q := store.Query{
		Type: ruleType, FromTier: fromTier, Operation: e.req.Operation, OrCreate: e.scope.API.AddsToPod(), Namespace: e.req.Namespace,
		SystemOnly: e.req.SystemOnly || e.reinvoking, SystemPool: &e.allowances.system.Pool, NamespacePool: &e.allowances.namespace.Pool,
	}
	q.ReadingAuthored = e.defersRejects && ruleType == v1beta1.TypeReject
	if e.namespaceChanged {
		q.SystemPool = q.NamespacePool // a namespace with many tiers pays for the searches between them
	}
	if e.req.Trace || e.through != nil && e.through.unread != nil {
		e.candidates = e.rules.Unindexed(e.candidates[:0], q)
	} else {
		e.candidates = e.rules.Candidates(e.candidates[:0], q, &e.env)
	}
	return e.candidates
}

// runsType reports whether rules of a type have anything to do in this request.
func (e *evaluation) runsType(ruleType v1beta1.RuleType) bool {
	switch ruleType {
	case v1beta1.TypePatch:
		return (e.req.Operation == v1beta1.Create || e.req.Operation == v1beta1.Update) && !e.req.RejectOnly
	case v1beta1.TypeGenerate:
		return e.req.Generate
	}
	return true
}

// stored returns the object that an UPDATE replaces, or nil.
func (e *evaluation) stored() *doc.Value {
	if e.req.Operation != v1beta1.Update || !e.req.OldObject.IsSet() {
		return nil
	}
	return e.req.OldObject
}

// isHousekeeping reports whether the update must get past a rule that the stored object breaks. A rule that reads the user
// says who may change the object, so it gives way only where an object could otherwise get stuck.
func (e *evaluation) isHousekeeping(r *rule.Rule) bool {
	if !e.housekeepingKnown {
		e.housekeeping = e.stored() != nil && guard.Housekeeping(e.req.Object, e.stored())
		e.housekeepingKnown = true
	}
	return e.housekeeping && (!r.Facts.ReadsUser() || guard.Terminating(e.stored()) || guard.IsController(e.req.UserInfo))
}
