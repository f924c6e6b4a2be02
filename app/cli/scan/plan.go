package scan

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
)

// fewNamespaces is the most that are listed one by one. For more, or for a good part of a small cluster's,
// one list of the whole cluster is quicker.
const fewNamespaces = 20

// job is one list, and the rules for whose sake it is read.
type job struct {
	source
	*interest
}

// interest is what the rules want of one version of a resource.
type interest struct {
	// operations holds that as which each rule judges a stored object.
	operations map[*rule.Rule]v1beta1.Operation
	// passes holds each of those once.
	passes     []v1beta1.Operation
	namespaces sets.Set[string]
}

// operationOf returns CREATE where it can, as that asks whether the object would be let in today. A
// rule that does not run then is asked about an update that changes nothing.
func operationOf(r *rule.Rule) (v1beta1.Operation, bool) {
	if r.Scope.RunsOn(v1beta1.Create) {
		return v1beta1.Create, true
	}
	return v1beta1.Update, r.Scope.RunsOn(v1beta1.Update)
}

// plan returns the lists that hold everything that a rule could match, in a fixed order.
func (s *scan) plan() (jobs []job) {
	interests, few := s.interests(), max(1, min(fewNamespaces, len(s.references.namespaces)/4))
	for _, api := range s.kinds.All() {
		switch in := interests[api]; {
		case in == nil:
		case !api.Namespaced || in.namespaces.Len() > few:
			jobs = append(jobs, job{source{api, ""}, in})
		default:
			for _, namespace := range slices.Sorted(maps.Keys(in.namespaces)) {
				jobs = append(jobs, job{source{api, namespace}, in})
			}
		}
	}
	return jobs
}

func (s *scan) interests() map[kube.API]*interest {
	interests, targets := map[kube.API]*interest{}, map[string][]rule.Target{}
	for r := range s.pipeline.Rules.All() {
		operation, judgesStored := operationOf(r)
		if !judgesStored {
			s.leaveOut(r, "it runs neither on CREATE nor on UPDATE")
			continue
		}
		key := r.Scope.TargetsKey()
		if _, known := targets[key]; !known {
			targets[key] = slices.DeleteFunc(r.Scope.Targets(s.kinds), func(t rule.Target) bool { return rule.NeverSent(t.API) })
		}
		covered, used := s.namespacesOf(r), false
		for _, t := range targets[key] {
			api := t.API
			if api.Namespaced && len(covered) == 0 || !api.Namespaced && (s.Namespace != "" || !r.Scope.Reaches(api)) {
				continue
			}
			in := cmp.Or(interests[api], &interest{operations: map[*rule.Rule]v1beta1.Operation{}, namespaces: sets.New[string]()})
			if !slices.Contains(in.passes, operation) {
				in.passes = append(in.passes, operation)
			}
			in.namespaces.Insert(covered...)
			interests[api], in.operations[r], used = in, operation, true
		}
		switch {
		case used:
			s.summary.Rules++
			if r.Facts.ReadsUser() {
				s.note("the rule " + r.ID() + " reads the request, which in a scan has no user")
			}
		case len(targets[key]) == 0:
			s.leaveOut(r, "the cluster stores no kind that it can match")
		default:
			s.leaveOut(r, "none of its kinds is in both its scope and that of the scan")
		}
	}
	return interests
}

func (s *scan) leaveOut(r *rule.Rule, why string) {
	s.note("the rule " + r.ID() + " is not scanned: " + why)
}

// namespacesOf returns the namespaces in which r is to be tried, but stops once they are more than a few.
func (s *scan) namespacesOf(r *rule.Rule) (names []string) {
	for _, namespace := range s.references.namespaces.Find("", r.Scope.ConfinedTo()) {
		name := namespace.Get("metadata", "name").Text()
		if len(names) <= fewNamespaces && r.Scope.CoversNamespace(name) && r.Scope.SelectsLabels(kube.Labels{Object: namespace}) &&
			s.Settings.Sends(name) && !guard.OptedOut(namespace) {
			names = append(names, name)
		}
	}
	return names
}
