package generate

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/controllers/catalog"
	"dragnet/controllers/registration"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

var secretKind = schema.GroupKind{Kind: "Secret"}

// Matched returns the resources whose stored objects a Generate rule can match, each in one version.
func Matched(r *rule.Rule, apis []kube.API, rules *store.Snapshot) map[schema.GroupKind]kube.API {
	matched := map[schema.GroupKind]kube.API{}
	for _, t := range r.Scope.Targets(kube.NewKinds(apis)) {
		if t.Subresource == "" && !rule.NeverSent(t.API) && r.Scope.Reaches(t.API) {
			matched[t.Kind.GroupKind()] = t.API
		}
	}
	return matched
}

// kinds is what one version of a rule concerns, among the served resources. It is immutable.
type kinds struct {
	apis    []kube.API
	all     *kube.Kinds
	matched map[schema.GroupKind]kube.API
	// written is what the rule needs in the inventory of its status.
	written []v1beta1.GeneratedKind
	// secret says that the rule reads or writes Secrets, so that an error could quote one.
	secret bool
	// obstacle is zero if the rule can run.
	obstacle registration.Verdict
}

// kindsOf takes nil for a rule that wants nothing.
func kindsOf(r *rule.Rule, apis []kube.API, rules *store.Snapshot) *kinds {
	k := &kinds{apis: apis, all: kube.NewKinds(apis)}
	if r == nil {
		return k
	}
	if k.matched = Matched(r, apis, rules); len(k.matched) == 0 {
		k.obstacle = registration.Verdict{Reason: v1beta1.ReasonNotServed, Message: "The cluster serves none of the rule's kinds in its scope. " +
			"Cluster-scoped objects need a rule in the system namespace with no namespaceSelector; from there, namespaced ones need that or a targetNamespaceRegex."}
	}
	for i, entry := range r.Generate {
		apiVersion, kind := entry.Kind.ToAPIVersionAndKind()
		if _, served := catalog.OfKind(apis, entry.Kind); !served && k.obstacle.Reason == "" {
			k.obstacle = registration.Verdict{
				Reason: v1beta1.ReasonNotServed, Message: fmt.Sprintf("spec.generate[%d]: the cluster does not serve %s in %s.", i, kind, apiVersion),
			}
		}
		matched, isMatched := k.matched[entry.Kind.GroupKind()]
		if isMatched && matched.Kind != entry.Kind && r.Scope.MatchesAPI(kube.API{Resource: matched.Resource, Kind: entry.Kind}) {
			// A field set holds for one version.
			k.matched[entry.Kind.GroupKind()], _ = catalog.OfKind(apis, entry.Kind)
		}
		k.written = union(k.written, v1beta1.GeneratedKind{APIVersion: apiVersion, Kind: kind, Matched: isMatched})
		k.secret = k.secret || entry.Kind.GroupKind() == secretKind
	}
	_, matchesSecrets := k.matched[secretKind]
	k.secret = k.secret || matchesSecrets || r.Facts.SecretLookups != nil
	return k
}

// ClusterScoped reports whether a kind is in no namespace.
func (k *kinds) ClusterScoped(kind schema.GroupKind) bool {
	api, _ := k.served(kind.WithVersion(""))
	return !api.Namespaced
}

// served returns the resource of a kind, in any other version if that one is gone.
func (k *kinds) served(kind schema.GroupVersionKind) (kube.API, bool) {
	if api, found := catalog.OfKind(k.apis, kind); found {
		return api, true
	}
	at := slices.IndexFunc(k.apis, func(api kube.API) bool { return api.Subresource == "" && api.Kind.GroupKind() == kind.GroupKind() })
	if at < 0 {
		return kube.API{}, false
	}
	return k.apis[at], true
}

func kindOf(k v1beta1.GeneratedKind) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(k.APIVersion, k.Kind)
}

// union returns a sorted inventory that has each kind once, in the version that was added last.
func union(inventory []v1beta1.GeneratedKind, added ...v1beta1.GeneratedKind) []v1beta1.GeneratedKind {
	inventory = slices.Clone(inventory)
	for _, k := range added {
		if at := slices.IndexFunc(inventory, func(o v1beta1.GeneratedKind) bool { return kindOf(o).GroupKind() == kindOf(k).GroupKind() }); at >= 0 {
			inventory[at].APIVersion, inventory[at].Matched = k.APIVersion, k.Matched || inventory[at].Matched
		} else {
			inventory = append(inventory, k)
		}
	}
	slices.SortFunc(inventory, func(a, b v1beta1.GeneratedKind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
	})
	return inventory
}
