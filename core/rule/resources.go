package rule

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/version"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
	"dragnet/core/lang/selector"
)

// Coverage says where the resources of a rule come from.
type Coverage uint8

// The ways in which a rule gets its resources.
const (
	// DefaultKinds is for a rule that names no kind. It gets KubeMod's list.
	DefaultKinds Coverage = iota
	// PodTemplates is for a rule that names no kind, and reads podSpec, podMetadata or containers.
	PodTemplates
	// NamedKinds is for a rule whose criteria choose the kinds, by name or with a pattern.
	NamedKinds
	// ListedResources is for a rule with spec.resources.
	ListedResources
	// AllResources is for spec.resources: ['*'].
	AllResources
)

const rbac = "rbac.authorization.k8s.io"

// defaultGroups is KubeMod's list of resources, with the group of each.
var defaultGroups = map[string]string{
	"namespaces": "", "nodes": "", "configmaps": "", "persistentvolumeclaims": "", "persistentvolumes": "",
	"secrets": "", "services": "", "pods": "", "serviceaccounts": "",
	"daemonsets": "apps", "deployments": "apps", "replicasets": "apps", "statefulsets": "apps",
	"horizontalpodautoscalers": "autoscaling", "ingresses": "networking.k8s.io", "cronjobs": "batch", "jobs": "batch",
	"clusterrolebindings": rbac, "clusterroles": rbac, "rolebindings": rbac, "roles": rbac,
}

// Workloads are the built-in resources whose controllers create Pods.
var Workloads = []kube.Resource{
	{Group: "apps", Name: "daemonsets"}, {Group: "apps", Name: "deployments"},
	{Group: "apps", Name: "replicasets"}, {Group: "apps", Name: "statefulsets"},
	{Group: "batch", Name: "cronjobs"}, {Group: "batch", Name: "jobs"}, {Name: "replicationcontrollers"},
}

// coversResource leaves the criteria on the kind to allowsType.
func (s *Scope) coversResource(resource kube.Resource) bool {
	switch {
	case slices.Contains(s.Resources, resource):
		return true
	case resource.Subresource != "":
		return s.rejects && resource.AddsToPod() && s.coversResource(kube.Pods)
	case s.Coverage == PodTemplates:
		// A patched template shows as drift in GitOps tools, while a rejection is best given early.
		return resource == kube.Pods || s.rejects && slices.Contains(Workloads, resource)
	case s.Coverage == DefaultKinds:
		group, listed := defaultGroups[resource.Name]
		return listed && group == resource.Group
	}
	return s.Coverage != ListedResources
}

// coversRequestedResource also returns an error if the answer depends on the plural of a kind whose CRD is not known.
func (s *Scope) coversRequestedResource(req *Request) (covered bool, unsure error) {
	api := &req.API
	covered = s.coversResource(api.Resource)
	if covered || !req.FromKind {
		return covered, nil
	}
	if req.AnyKind && s.Coverage != ListedResources {
		return true, nil
	}
	for _, listed := range s.Resources {
		if listed.Carries(api.Kind.Kind) {
			return true, nil
		}
		if !api.Guessed || listed.Group != api.Group || listed.Subresource != "" {
			continue
		}
		suffix, isPlural := strings.CutPrefix(listed.Name, strings.ToLower(api.Kind.Kind))
		if isPlural && (suffix == "" || suffix == "s" || suffix == "es") {
			return true, nil
		}
		if !req.AnyKind {
			unsure = MissingCRD(*api)
		}
	}
	return unsure != nil, unsure
}

func (s *Scope) describeOtherResource(api kube.API) string {
	switch {
	case s.Coverage == ListedResources:
		return fmt.Sprintf("the rule is for other resources: %v", s.Resources)
	case api.Subresource != "":
		return fmt.Sprintf("a subresource must be listed: add %s to the rule's spec.resources", api.Resource)
	case s.Coverage == PodTemplates && !s.rejects:
		return fmt.Sprintf("the rule names no kind, so it patches only Pods: name %s in a criterion to cover it", api.Kind.Kind)
	}
	return fmt.Sprintf("the rule names no kind, and %s is not among the defaults: name it in a criterion, or add %s to spec.resources",
		api.Kind.Kind, api.Resource)
}

// typeNeed says that the kind, or else the apiVersion, is one of values or matches pattern.
type typeNeed struct {
	onKind  bool
	values  []string
	pattern *pattern.Pattern
}

func (s *Scope) allowsType(kind schema.GroupVersionKind) bool {
	for i := range s.typeNeeds {
		need := &s.typeNeeds[i]
		text := kind.Kind
		if !need.onKind {
			text = kind.GroupVersion().String()
		}
		if need.pattern == nil && !slices.Contains(need.values, text) {
			return false
		}
		// A text that is too long for a kind or a group is left to the criteria, which search on a budget.
		if need.pattern != nil && len(text) <= validation.DNS1123SubdomainMaxLength && !need.pattern.MatchString(text) {
			return false
		}
	}
	return true
}

// mayMatchType is allowsType with the other criteria on the type too, such as $.kind != "Secret".
func (s *Scope) mayMatchType(kind schema.GroupVersionKind) bool {
	if !s.allowsType(kind) {
		return false
	}
	env := &selector.Env{}
	env.Context.Object = doc.NewObject().
		With("apiVersion", doc.NewString(kind.GroupVersion().String())).
		With("kind", doc.NewString(kind.Kind))
	// This runs for every served resource while all other rules wait. What takes longer counts as a match.
	const steps = 2000
	env.Context.Budget.Spend(budget.Steps - steps)
	match, holds := Match{Criteria: s.typeCriteria}, false
	env.Context.Recover(func() { holds = match.holds(env, false) })
	return holds || env.Context.Budget.Err() != nil
}

// MatchesAPI reports whether the rule can match requests for an API, in whichever namespace. It is too slow
// for each request.
func (s *Scope) MatchesAPI(api kube.API) bool {
	return s.coversResource(api.Resource) && (s.Coverage == ListedResources || s.mayMatchType(api.Kind))
}

// Target is a resource that a rule can match, in the most mature of the versions that it can.
type Target struct {
	kube.API
	// Versions lists those to which the rule is pinned. It is nil if any will do.
	Versions []string
}

// Targets returns the served resources of which MatchesAPI is true. See also Reaches and NeverSent.
func (s *Scope) Targets(served *kube.Kinds) (targets []Target) {
	for apis := served.All(); len(apis) > 0; {
		var t Target
		count := 0
		for ; count < len(apis) && apis[count].Resource == apis[0].Resource; count++ {
			api := apis[count]
			if !s.MatchesAPI(api) {
				continue
			}
			if t.Versions == nil || version.CompareKubeAwareVersionStrings(api.Version, t.Version) > 0 {
				t.API = api
			}
			t.Versions = append(t.Versions, api.Version)
		}
		apis = apis[count:]
		if len(t.Versions) == 0 {
			continue
		}
		if len(t.Versions) == count {
			t.Versions = nil
		}
		targets = append(targets, t)
	}
	return targets
}

// StoredTargets returns the resources whose stored objects the rule can match, each in one version.
func (s *Scope) StoredTargets(served *kube.Kinds) (apis []kube.API) {
	for _, t := range s.Targets(served) {
		if t.Subresource == "" && !NeverSent(t.API) && s.Reaches(t.API) {
			apis = append(apis, t.API)
		}
	}
	return apis
}

// TargetsKey is equal for rules that have the same Targets in every cluster, so that they can share the work.
func (s *Scope) TargetsKey() string {
	key := fmt.Appendf(nil, "%t %d %v", s.rejects, s.Coverage, s.Resources)
	for _, need := range s.typeNeeds {
		key = fmt.Appendf(key, " %t %q", need.onKind, need.values)
		if need.pattern != nil {
			key = fmt.Appendf(key, " %q", need.pattern)
		}
	}
	for _, c := range s.typeCriteria {
		key = fmt.Appendf(key, " %q %q %t %t", c.Select, c.Values, c.All, c.Negate)
		if c.Pattern != nil {
			key = fmt.Appendf(key, " %q", c.Pattern)
		}
	}
	return string(key)
}

// Unserved returns the entries of spec.resources, or else the kinds that the rule names, that are not among its targets.
func (s *Scope) Unserved(targets []Target) []string {
	names := sets.New[string]()
	for _, resource := range s.Resources {
		names.Insert(resource.String())
	}
	for _, need := range s.typeNeeds {
		if need.onKind && s.Resources == nil {
			names.Insert(need.values...)
		}
	}
	for _, t := range targets {
		names.Delete(t.Kind.Kind, t.String())
	}
	return sets.List(names)
}

// NamesNoKind reports whether the rule gets its kinds by default.
func (s *Scope) NamesNoKind() bool { return s.Coverage <= PodTemplates }

// IsOpen reports whether the rule covers kinds that it does not spell out, so that a new CRD can widen it.
func (s *Scope) IsOpen() bool {
	spellsKinds := slices.ContainsFunc(s.typeNeeds, func(need typeNeed) bool { return need.onKind && need.pattern == nil })
	return !spellsKinds && (s.Coverage == NamedKinds || s.Coverage == AllResources)
}
