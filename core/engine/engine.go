// Package engine holds Evaluate, the one decision path: patch by tier, guard, reject, then generate.
package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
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

	// unclocked counts the steps since the deadline was last checked.
	unclocked int
	// These count the bytes that rules have put into the object, into the trace, and into other objects.
	written, traced, generated int

	housekeeping, housekeepingKnown bool
	lastApplied                     lastApplied

	// authors is kept only for a trace.
	authors *authorship

	*scratch
}

// scratch is the memory that evaluations pass on to each other.
type scratch struct {
	env        selector.Env
	candidates []*rule.Rule
	matched    []attempt
}

var evaluations = sync.Pool{New: func() any { return &evaluation{scratch: &scratch{}} }}

// Evaluate judges a request. A rule that cannot do its work is skipped or refuses the request, as its
// failure policy says, so there is no error. It is safe for concurrent use.
func Evaluate(ctx context.Context, rules *store.Snapshot, req *Request) *Result {
	e := evaluations.Get().(*evaluation)
	defer e.release()

	subject := req.Object
	if req.Operation == v1beta1.Delete {
		subject = req.OldObject
	}
	e.rules, e.req, e.input = rules, req, visible(subject)
	e.result = &Result{Input: e.input, Object: e.input}
	e.refs = refs{ctx: ctx, evaluation: e}
	e.env.Context = eval.Context{Object: e.input, Namespace: req.Namespace, Deleting: req.Operation == v1beta1.Delete, Refs: &e.refs, Series: new(doc.Series)}

	offLimits := e.offLimits()
	if offLimits == "" {
		e.run()
	}
	if req.Trace {
		e.traceLateMatches()
		e.traceTheRest(offLimits)
	}
	return e.result
}

func (e *evaluation) run() {
	s := &e.env.Context
	if e.patchable() {
		e.patch()
	}
	patched, before := s.Object, *e.result
	s.Object = e.lastApplied.write(patched, e.input, e.stored())
	e.reject()
	if s.Object != patched && e.refs.authoredValue != nil && !e.req.FromFile {
		// A rule read what the author wrote. The next call could not tell that from what was patched
		// into the annotation, and would judge otherwise, so the annotation stays as it came.
		s.Object, *e.result = patched, before
		e.reject()
	}
	e.result.Object, e.result.Patch = s.Object, doc.Diff(e.input, s.Object)
	if e.req.Kinds != nil {
		e.generate()
	}
}

func (e *evaluation) release() {
	e.env.Reset()
	clear(e.matched)
	*e = evaluation{scratch: e.scratch}
	evaluations.Put(e)
}

// visible hides what rules must not see. Diff is given the same view, so a patch leaves it in place.
func visible(object *doc.Value) *doc.Value {
	return object.Without(eval.RefsKey).WithPath([]string{"metadata", "managedFields"}, nil)
}

// offLimits returns why no rule applies to the request, or "".
func (e *evaluation) offLimits() string {
	switch group, kind := guard.GroupKind(e.input); {
	case e.input.Kind() != doc.Object:
		return "the request has no object"
	case group == v1beta1.GroupVersion.Group && kind == v1beta1.Kind:
		return "rules never apply to ModRules"
	case (group == "authentication.k8s.io" || group == "authorization.k8s.io") && strings.HasSuffix(kind, "Review"):
		return "rules never apply to token and access reviews"
	case group == "" && kind == "Namespace" && guard.OptedOut(e.input),
		e.req.Namespace != "" && e.req.Cluster != nil && e.req.Cluster.OptedOut(e.req.Namespace):
		return "the namespace is labelled " + v1beta1.IgnoreLabel + "=true"
	}
	return ""
}

// find returns the rules that may match the current object. The result is valid until the next call.
func (e *evaluation) find(ruleType v1beta1.RuleType, fromTier int) []*rule.Rule {
	q := e.query()
	q.Type, q.FromTier = ruleType, fromTier
	if e.req.Trace {
		e.candidates = e.rules.InScope(e.candidates[:0], q)
	} else {
		e.candidates = e.rules.Candidates(e.candidates[:0], q, &e.env)
	}
	e.candidates = slices.DeleteFunc(e.candidates, func(r *rule.Rule) bool { return !e.takes(r) })
	return e.candidates
}

func (e *evaluation) query() store.Query {
	return store.Query{Operation: e.req.Operation, OrCreate: e.req.Resource.AddsToPod(), Namespace: e.req.Namespace}
}

func (e *evaluation) takes(r *rule.Rule) bool {
	if e.req.Resource.Name == "" {
		return r.Resources() == nil || r.TakesKind(guard.GroupKind(e.input))
	}
	return r.Takes(e.req.Resource)
}

func (e *evaluation) patchable() bool {
	return (e.req.Operation == v1beta1.Create || e.req.Operation == v1beta1.Update) && !e.req.RejectOnly
}

// stored returns the object that an UPDATE replaces, or nil.
func (e *evaluation) stored() *doc.Value {
	if e.req.Operation != v1beta1.Update || !e.req.OldObject.IsSet() {
		return nil
	}
	return e.req.OldObject
}

func (e *evaluation) isHousekeeping() bool {
	if !e.housekeepingKnown {
		e.housekeeping = e.stored() != nil && guard.Housekeeping(e.req.Object, e.stored())
		e.housekeepingKnown = true
	}
	return e.housekeeping
}
