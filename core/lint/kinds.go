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
	api              kube.API
	// declared is set if a CRD was given.
	declared *schema.Type
}

func newKind(gvk runtimeschema.GroupVersionKind) *kind {
	api, _ := kube.BuiltIn().Of(gvk)
	return &kind{apiVersion: gvk.GroupVersion().String(), name: gvk.Kind, api: api}
}

func (k *kind) schema() *schema.Type { return cmp.Or(k.declared, schema.Of(k.apiVersion, k.name)) }

// custom stands for every kind that is not built in.
var custom = &kind{name: "a custom resource"}

// builtIn holds the kinds that a request can carry, by name. Pod comes first, as messages name the first kind that fits.
var builtIn = sync.OnceValue(func() (kinds []*kind) {
	for _, api := range kube.BuiltIn().All() {
		kinds = append(kinds, newKind(api.Kind))
	}
	order := func(k *kind) string { return strings.TrimPrefix(k.name+" "+k.apiVersion, "Pod v1") }
	slices.SortFunc(kinds, func(a, b *kind) int { return cmp.Compare(order(a), order(b)) })
	return kinds
})

// builtInNamed returns a built-in kind in its latest version, or nil.
func builtInNamed(name string) (found *kind) {
	for _, k := range builtIn() {
		if k.name == name {
			found = k
		}
	}
	return found
}

// kindsOf returns the built-in kinds that a scope covers, and custom if it may cover others.
func (l *linter) kindsOf(r *rule.Rule) []*kind {
	scope, key := &r.Scope, r.Scope.TargetsKey()
	if l.kinds[key] != nil {
		return l.kinds[key]
	}
	var kinds []*kind
	unknown := sets.New(scope.Unserved(nil)...)
	for _, k := range builtIn() {
		// A Scale may be sent to any workload, and a criterion may name it without its subresource.
		carrier := slices.IndexFunc(scope.Resources, func(listed kube.Resource) bool { return listed.Carries(k.name) })
		if carrier >= 0 {
			unknown.Delete(scope.Resources[carrier].String())
		}
		if carrier >= 0 || scope.MatchesAPI(kube.API{Group: k.api.Kind.Group, Name: kube.Plural(k.name), Kind: k.api.Kind}) {
			kinds = append(kinds, k)
			unknown.Delete(k.name, k.api.String())
		}
	}
	for _, k := range l.declared {
		if scope.MatchesAPI(k.api) {
			kinds = append(kinds, k)
			unknown.Delete(k.name, k.api.String())
		}
	}
	customVersion := slices.ContainsFunc(required(r, "apiVersion"), func(apiVersion string) bool {
		return !slices.ContainsFunc(slices.Concat(builtIn(), l.declared), func(k *kind) bool { return k.apiVersion == apiVersion })
	})
	if scope.IsOpen() || customVersion || unknown.Len() > 0 || len(kinds) == 0 {
		kinds = append(kinds, custom)
	}
	l.kinds[key] = kinds
	return kinds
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

// admitsGroup reports whether the criteria leave apiVersion open, or name a version of the group.
func (s *subject) admitsGroup(group string) bool {
	return !slices.ContainsFunc(s.Match.Needs, func(need rule.Need) bool { return isPath(need, "apiVersion") }) ||
		slices.ContainsFunc(required(s.Rule, "apiVersion"), func(apiVersion string) bool {
			return runtimeschema.FromAPIVersionAndKind(apiVersion, "").Group == group
		})
}
