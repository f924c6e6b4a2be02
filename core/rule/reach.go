package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// reach is which requests a rule concerns.
type reach struct {
	// stated is spec.resources.
	stated []Resource
	// namesKind says that the criteria choose the kinds, rather than leave out some.
	namesKind bool
	// readsPod says that the rule reads a view of the pod template.
	readsPod bool
}

var resourceSyntax = regexp.MustCompile(`^([a-z0-9][-a-z0-9]*)(?:\.([a-z0-9][-.a-z0-9]*))?(?:/([a-z0-9][-a-z0-9]*))?$`)

func (c *compiler) compileReach() {
	r := c.Rule
	for i, text := range c.spec.Resources {
		parts := resourceSyntax.FindStringSubmatch(text)
		if parts == nil {
			c.Report(field.Invalid(c.at.Child("resources").Index(i), text,
				"must be a plural name in lower case, with an optional group and subresource, as in pods/exec or deployments.apps/scale"))
			continue
		}
		resource := Resource{Group: parts[2], Name: parts[1], Subresource: parts[3]}
		if resource.Group == "" {
			resource.Group = defaultGroups[resource.Name]
		}
		r.reach.stated = append(r.reach.stated, resource)
		// To RBAC, and so to most people, an exec is a create.
		if resource.Subresource != "" && r.Type == v1beta1.TypeReject && r.RunsOn(v1beta1.Create) && !r.RunsOn(v1beta1.Connect) {
			r.Operations = append(r.Operations, v1beta1.Connect)
		}
	}
	r.reach.namesKind = slices.ContainsFunc(r.Match.Needs, func(n Need) bool {
		return readsOnlyType(n.Select) && n.Select.Plain() && n.Values != nil && n.Select.Reads()[0][0] == "kind"
	}) || !slices.ContainsFunc(openVersions, func(apiVersion string) bool { return r.matchesType(apiVersion, unheardOf) })
	r.reach.readsPod = slices.ContainsFunc(r.own.refs, eval.IsView)
}

// A rule that would match a kind that nobody has heard of names none. It may still narrow KubeMod's
// list to one of that list's versions.
const unheardOf = "Zq"

var openVersions = []string{"zq.zq/v0", "v1", "apps/v1", "batch/v1", "autoscaling/v1", "autoscaling/v2", "networking.k8s.io/v1", rbac + "/v1"}

func readsOnlyType(s *selector.Select) bool {
	return s != nil && !s.UsesItem() && len(s.Reads()) > 0 && !slices.ContainsFunc(s.Reads(), func(path []string) bool {
		return len(path) != 1 || path[0] != "kind" && path[0] != "apiVersion"
	})
}

// Resources returns spec.resources.
func (r *Rule) Resources() []Resource { return r.reach.stated }

// Names returns the rule's resources or, if it states none, the kinds that it compares with.
func (r *Rule) Names() sets.Set[string] {
	names := sets.New[string]()
	for _, resource := range r.Resources() {
		names.Insert(resource.String())
	}
	for _, need := range r.Match.Needs {
		if reads := need.Select.Reads(); r.Resources() == nil && need.Select.Plain() && len(reads) == 1 && slices.Equal(reads[0], []string{"kind"}) {
			names.Insert(need.Values...)
		}
	}
	return names
}

// Takes reports whether the rule runs on requests for a resource. A request may have been sent for
// another rule's sake, and that must not widen this one.
func (r *Rule) Takes(resource Resource) bool {
	switch {
	case slices.Contains(r.reach.stated, resource):
		return true
	case resource.Subresource != "":
		return r.Type == v1beta1.TypeReject && resource.AddsToPod() && r.Takes(Resource{Name: "pods"})
	case r.reach.stated != nil:
		return false
	case r.reach.namesKind:
		return true
	case r.reach.readsPod:
		// A patched template shows as drift in GitOps tools, while a rejection is best given early.
		return resource == Resource{Name: "pods"} || r.Type == v1beta1.TypeReject && slices.Contains(workloads, resource)
	}
	group, listed := defaultGroups[resource.Name]
	return listed && group == resource.Group
}

// TakesKind is Takes where there is no API server to name the resource. Only spec.resources narrows it.
func (r *Rule) TakesKind(group, kind string) bool {
	if r.reach.stated == nil {
		return true
	}
	return slices.ContainsFunc(r.reach.stated, func(stated Resource) bool {
		if stated.Subresource != "" {
			return stated.Subresource == subresourceOf[kind]
		}
		// A custom kind chooses its own plural.
		return stated.Group == group && (stated.Name == Plural(kind) || slices.Contains([]string{"", "s", "es"}, strings.TrimPrefix(stated.Name, strings.ToLower(kind))))
	})
}

// Hears reports whether the rule can match a request for a resource that carries the given kind.
// It is for deciding what to register, and too slow for each request.
func (r *Rule) Hears(resource Resource, apiVersion, kind string) bool {
	return r.Takes(resource) && (r.reach.stated != nil || r.matchesType(apiVersion, kind))
}

func (r *Rule) matchesType(apiVersion, kind string) bool {
	env := &selector.Env{}
	env.Context.Object = doc.NewObject().With("apiVersion", doc.NewString(apiVersion)).With("kind", doc.NewString(kind))
	// This runs for every served resource while all other rules wait. What takes longer counts as a match.
	const steps = 2000
	env.Context.Budget.Spend(budget.Steps - steps)
	for c := range r.typeCriteria {
		if holds, _, _ := c.Judge(env); !holds || env.Context.Budget.Err() != nil {
			return env.Context.Budget.Err() != nil
		}
	}
	return true
}

// typeCriteria yields the needs, which are cheap, and then the criteria that depend on nothing but the object's type.
func (r *Rule) typeCriteria(yield func(*Criterion) bool) {
	for _, n := range r.Match.Needs {
		if readsOnlyType(n.Select) && n.Select.Plain() && !yield(&Criterion{Select: n.Select, values: slices.Sorted(slices.Values(n.Values)), pattern: n.Pattern}) {
			return
		}
	}
	for i := range r.Match.Criteria {
		if c := &r.Match.Criteria[i]; readsOnlyType(c.Select) && !yield(c) {
			return
		}
	}
}

// ReachKey is equal for rules of which Hears gives the same answers.
func (r *Rule) ReachKey() string {
	key := fmt.Appendf(nil, "%s %v", r.Type, r.reach)
	for c := range r.typeCriteria {
		key = fmt.Appendf(key, " %q %q %t %t", c.Select, c.values, c.all, c.negate)
		if c.pattern != nil {
			key = fmt.Appendf(key, " %q", c.pattern)
		}
	}
	return string(key)
}
