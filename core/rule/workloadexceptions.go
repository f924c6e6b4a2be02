package rule

import (
	"slices"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/selector"
)

// A Pod can be spared through an exception for its workload. These copies of a rule lack the criteria of its exceptions
// that the workload is known to meet.

// ForAdmitted returns the rule for judging a stored object that it has once admitted. Who sent that request is no longer
// known, so the exceptions lack their criteria on the user.
func (r *Rule) ForAdmitted(namespace string) *Rule {
	admitted := *r
	admitted.Exceptions, admitted.objects = nil, nil
	for e := range r.ExceptionsIn(namespace) {
		admitted.Exceptions = append(admitted.Exceptions, e.without(func(c Criterion) bool {
			return (&Facts{Reads: c.Reads()}).ReadsUser()
		}))
	}
	return &admitted
}

// ForPodsOf returns the rule for judging the Pods of the workload in env, which is of a kind that the rule does not cover.
// It has only the exceptions that pick out the workload by its kind or metadata, and only their other criteria.
func (r *Rule) ForPodsOf(env *selector.Env) *Rule {
	s := &env.Context
	workload := s.Object
	defer func() { s.Object = workload }()
	holdsFor := func(c Criterion, object *doc.Value) bool {
		s.Object = object
		holds, _, _ := c.Judge(env)
		defer s.Budget.Resume() // CEL fails on a label that is missing
		return holds && s.Budget.Err() == nil
	}
	picksOutWorkload := func(c Criterion) bool {
		return !c.PerItem && !slices.ContainsFunc(c.Reads(), isBeyondMetadata) && holdsFor(c, workload) && !holdsFor(c, namelessPod)
	}
	forPods := *r
	forPods.Exceptions, forPods.objects = nil, nil
	for e := range r.ExceptionsIn(s.Namespace) {
		rest := e.without(picksOutWorkload)
		if len(rest.Match.Criteria) < len(e.Match.Criteria) {
			forPods.Exceptions = append(forPods.Exceptions, rest)
		}
	}
	return &forPods
}

// namelessPod meets the criteria that only rule something out, such as "has no label tier". Those say nothing of a workload's Pods.
var namelessPod = doc.NewObject().With("apiVersion", doc.NewString("v1")).With("kind", doc.NewString(kube.PodKind.Kind)).
	WithPath([]string{"metadata", "name"}, doc.NewString(""))

func isBeyondMetadata(path []string) bool {
	return len(path) == 0 || !slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[0])
}

func (e *Exception) without(isLeftOut func(Criterion) bool) Exception {
	rest := *e
	rest.Match.Criteria = slices.DeleteFunc(slices.Clone(e.Match.Criteria), isLeftOut)
	return rest
}
