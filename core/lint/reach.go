package lint

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/kube"
	"dragnet/core/kube/schema"
	"dragnet/core/rule"
)

// kind is a kind in one version.
type kind struct {
	apiVersion, name string
	resource         kube.Resource
}

func newKind(apiVersion, name string) *kind {
	group := runtimeschema.FromAPIVersionAndKind(apiVersion, name).Group
	return &kind{apiVersion, name, kube.Resource{Group: group, Name: kube.Plural(name)}}
}

func (k *kind) schema() *schema.Type { return schema.Of(k.apiVersion, k.name) }

// custom stands for every kind that is not built in.
var custom = &kind{name: "a custom resource"}

// builtIn holds the kinds that a request can carry, by name. Pod comes first, as messages name the first kind that fits.
var builtIn = sync.OnceValue(func() (kinds []*kind) {
	for apiVersion, name := range schema.BuiltIn() {
		isOptions := strings.HasSuffix(name, "Options") && !strings.HasPrefix(name, "Pod")
		if !isOptions && !strings.HasSuffix(name, "List") && name != "WatchEvent" {
			kinds = append(kinds, newKind(apiVersion, name))
		}
	}
	slices.SortFunc(kinds, func(a, b *kind) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.apiVersion, b.apiVersion))
	})
	pod := slices.IndexFunc(kinds, func(k *kind) bool { return k.name == "Pod" })
	return slices.Concat(kinds[pod:pod+1], kinds[:pod], kinds[pod+1:])
})

// reach is the kinds that a rule can match.
type reach struct {
	kinds []*kind
	// unnamed says that the rule leaves them open. A cluster sends it only these, but offline it sees any.
	unnamed bool
}

func (l *linter) reachOf(r *rule.Rule) *reach {
	key := r.Scope.TargetsKey()
	if l.reaches[key] == nil {
		l.reaches[key] = newReach(r)
	}
	return l.reaches[key]
}

func (k *kind) api() kube.API {
	api, _ := kube.BuiltIn().Of(runtimeschema.FromAPIVersionAndKind(k.apiVersion, k.name))
	return api
}

func neverSent(group string) bool { return rule.NeverSent(kube.API{Group: group}) }

func newReach(r *rule.Rule) *reach {
	found, names := &reach{}, sets.New(r.Scope.Unserved(nil)...)
	for _, k := range builtIn() {
		carried := slices.ContainsFunc(r.Scope.Resources, func(stated kube.Resource) bool { return stated.Carries(k.name) })
		if api := k.api(); carried || r.Scope.MatchesAPI(kube.API{Resource: k.resource, Kind: api.Kind}) {
			found.kinds = append(found.kinds, k)
		}
	}
	found.unnamed = r.Scope.Coverage <= rule.PodTemplates
	open := r.Scope.IsOpen()
	for _, k := range found.kinds {
		names.Delete(k.name, k.resource.String())
	}
	for _, stated := range r.Scope.Resources {
		if slices.ContainsFunc(found.kinds, func(k *kind) bool { return stated.Carries(k.name) }) {
			names.Delete(stated.String())
		}
	}
	for _, apiVersion := range required(r, "apiVersion") {
		open = open || !slices.ContainsFunc(builtIn(), func(k *kind) bool { return k.apiVersion == apiVersion })
	}
	if open || names.Len() > 0 || len(found.kinds) == 0 {
		found.kinds = append(found.kinds, custom)
	}
	return found
}

// required returns the values that the rule's criteria ask a top-level field to have.
func required(r *rule.Rule, key string) (values []string) {
	for _, need := range r.Match.Needs {
		if isPath(need, key) {
			values = append(values, need.Values...)
		}
	}
	return values
}

func isPath(need rule.Need, keys ...string) bool {
	return need.Select.Plain() && slices.Equal(need.Select.Reads()[0], keys)
}

func (r *reach) overlaps(other *reach) bool {
	return slices.ContainsFunc(r.kinds, func(k *kind) bool { return slices.Contains(other.kinds, k) })
}

// eachRequired visits the values that a criterion asks a top-level field to have.
func (s *subject) eachRequired(key string, visit func(at site, value string)) {
	left := 1000 // each is compared with every kind, and no cluster has so many
	for _, c := range s.criteria {
		for _, need := range c.Needs() {
			for i := 0; !c.inException && isPath(need, key) && i < len(need.Values) && left > 0; i++ {
				left--
				visit(site{c.field, Mark{Text: need.Values[i]}}, need.Values[i])
			}
		}
	}
}

// groupsOf returns the groups of the versions that the criteria name. It is empty for a pattern, and
// nil if they leave apiVersion open.
func groupsOf(r *rule.Rule) sets.Set[string] {
	if !slices.ContainsFunc(r.Match.Needs, func(need rule.Need) bool { return isPath(need, "apiVersion") }) {
		return nil
	}
	groups := sets.New[string]()
	for _, apiVersion := range required(r, "apiVersion") {
		groups.Insert(runtimeschema.FromAPIVersionAndKind(apiVersion, "").Group)
	}
	return groups
}

func (s *subject) admitsGroup(group string) bool { return s.groups == nil || s.groups.Has(group) }
