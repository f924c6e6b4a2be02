package scan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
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
	// latest is the last answer of rulesIn, or nil. A list gives the objects of a namespace together.
	latest *namespaceRules
}

type namespaceRules struct {
	namespace string
	rules     []*rule.Rule
}

// interest is what the rules want of one version of a resource.
type interest struct {
	// operations holds that as which each rule judges a stored object.
	operations map[*rule.Rule]v1beta1.Operation
	// passes holds each of those once, and generates says that there are Generate rules besides.
	passes     []v1beta1.Operation
	generates  bool
	namespaces sets.Set[string]
}

func (in *interest) add(r *rule.Rule, operation v1beta1.Operation, namespaces []string) {
	if r.Type == v1beta1.TypeGenerate {
		in.generates = true
	} else if !slices.Contains(in.passes, operation) {
		in.passes = append(in.passes, operation)
	}
	in.namespaces.Insert(namespaces...)
	in.operations[r] = operation
}

// operationOf returns CREATE where it can, as that asks whether the object would be let in today. A
// rule that does not run then is asked about an update that changes nothing.
func operationOf(r *rule.Rule) (v1beta1.Operation, bool) {
	if r.Scope.RunsOn(v1beta1.Create) {
		return v1beta1.Create, true
	}
	return v1beta1.Update, r.Scope.RunsOn(v1beta1.Update)
}

// plan returns the lists that hold everything that a rule could match, in a fixed order. Workloads come before their
// parts, so that a finding which both have is the workload's.
func (s *scan) plan() (jobs []*job) {
	s.findInterests()
	few := max(1, min(fewNamespaces, len(s.Cluster.Namespaces)/4))
	for _, api := range s.Cluster.Listable.All() {
		switch in := s.interests[api]; {
		case in == nil:
		case !api.Namespaced || in.namespaces.Len() > few && !s.listsEachNamespace():
			jobs = append(jobs, &job{source: source{api, ""}, interest: in})
		default:
			for _, namespace := range slices.Sorted(maps.Keys(in.namespaces)) {
				jobs = append(jobs, &job{source: source{api, namespace}, interest: in})
			}
		}
	}
	parts := []schema.GroupKind{kube.ReplicaSetKind, kube.JobKind, kube.PodKind}
	slices.SortStableFunc(jobs, func(a, b *job) int {
		return slices.Index(parts, a.Kind.GroupKind()) - slices.Index(parts, b.Kind.GroupKind())
	})
	return jobs
}

// listsEachNamespace is true in opt-in mode, where Dragnet has no rights in the other namespaces.
func (s *scan) listsEachNamespace() bool { return len(s.Settings.ManagedNamespaces) > 0 }

func (s *scan) findInterests() {
	s.interests = map[kube.API]*interest{}
	targets := map[string][]rule.Target{}
	for r := range s.Rules.All() {
		if !s.Reports(r) {
			continue
		}
		operation, judgesStored := operationOf(r)
		if !judgesStored {
			s.leaveOut(r, "it runs neither on CREATE nor on UPDATE")
			continue
		}
		key := r.Scope.TargetsKey()
		if _, known := targets[key]; !known {
			targets[key] = slices.DeleteFunc(r.Scope.Targets(s.Cluster.Listable), func(t rule.Target) bool { return rule.NeverSent(t.API) })
		}
		if len(targets[key]) == 0 {
			s.leaveOut(r, "the cluster stores no kind that it can match")
			continue
		}
		s.summary.Tallies[r] = &Tally{}
		if !s.addInterests(r, operation, targets[key]) {
			s.leaveOut(r, "none of its kinds is in both its scope and that of the scan")
			continue
		}
		s.summary.Rules++
		if r.Facts.ReadsUser() {
			s.summary.Notes = append(s.summary.Notes, "the rule "+r.ID()+" reads the request, which in a scan has no user")
		}
	}
}

func (s *scan) addInterests(r *rule.Rule, operation v1beta1.Operation, targets []rule.Target) (added bool) {
	covered := s.namespacesOf(r)
	for _, t := range targets {
		api := t.API
		if api.Namespaced && len(covered) == 0 || !api.Namespaced && (s.Namespace != "" || !r.Scope.Reaches(api)) {
			continue
		}
		if s.interests[api] == nil {
			s.interests[api] = &interest{operations: map[*rule.Rule]v1beta1.Operation{}, namespaces: sets.New[string]()}
		}
		s.interests[api].add(r, operation, covered)
		added = true
	}
	return added
}

func (s *scan) leaveOut(r *rule.Rule, why string) {
	s.summary.Notes = append(s.summary.Notes, "the rule "+r.ID()+" is not scanned: "+why)
}

// namespacesOf returns the namespaces in which r is to be tried. It may stop once they are more than a few.
func (s *scan) namespacesOf(r *rule.Rule) (names []string) {
	for _, namespace := range s.Cluster.Namespaces.Find("", r.Scope.ConfinedTo()) {
		if len(names) > fewNamespaces && !s.listsEachNamespace() {
			break
		}
		name := namespace.Get("metadata", "name").Text()
		if selects(r, name, namespace) && s.Settings.Sends(name) && !guard.OptedOut(namespace) {
			names = append(names, name)
		}
	}
	return names
}

// selects takes "" and nil for a cluster-scoped object.
func selects(r *rule.Rule, name string, namespace *doc.Value) bool {
	return r.Scope.CoversNamespace(name) && r.Scope.SelectsLabels(kube.Labels{Object: namespace})
}

func (s *scan) covers(r *rule.Rule, namespace string) bool {
	return selects(r, namespace, s.Cluster.Namespaces.Get("", namespace))
}

// rulesIn returns those of a job that apply in a namespace.
func (s *scan) rulesIn(j *job, name string) []*rule.Rule {
	if j.latest == nil || j.latest.namespace != name {
		j.latest = &namespaceRules{namespace: name}
		namespace := s.Cluster.Namespaces.Get("", name)
		for r := range j.operations {
			if selects(r, name, namespace) {
				j.latest.rules = append(j.latest.rules, r)
			}
		}
	}
	return j.latest.rules
}

// judgesKindOf reports whether the scan tries a rule on the objects of that kind.
func (s *scan) judgesKindOf(r *rule.Rule, object Object) bool {
	return slices.ContainsFunc(s.Cluster.Listable.Versions(object.ref().GroupKind()), func(api kube.API) bool {
		return s.interests[api] != nil && s.interests[api].operations[r] != ""
	})
}
