package modrulehook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"dragnet/api/v1beta1"
	"dragnet/controllers/catalog"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// catalogPatience is for a replica that has only just started.
	catalogPatience = 3 * time.Second
	parallelReviews = 8
)

// Authors keeps whoever writes a rule from doing through it what they may not do themselves.
type Authors struct {
	Reviews authorization.SubjectAccessReviewInterface
	Catalog *catalog.Catalog
	Rules   *store.Store
}

// check returns an error for each right that the rule uses and the user lacks.
func (a Authors) check(ctx context.Context, r *rule.Rule, user authenticationv1.UserInfo) (field.ErrorList, error) {
	var apis []kube.API
	if err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, catalogPatience, true, func(context.Context) (bool, error) {
		apis = a.Catalog.APIs(nil)
		return apis != nil, nil
	}); err != nil {
		return nil, fmt.Errorf("learn the cluster's resources: %w", err)
	}
	snapshot := a.Rules.Snapshot()
	list := objectNeeds(r, apis, snapshot)
	if list.refusals != nil {
		return list.refusals, nil
	}
	needs := append(lookupNeeds(r, apis, snapshot.SystemNamespace()), list.needs...)
	if len(needs) > 1 {
		everything := right{verb: "*", resource: anything}
		if held, err := everything.heldBy(ctx, a.Reviews, user); held || err != nil {
			return nil, err
		}
	}
	errs := make(field.ErrorList, len(needs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReviews)
	for i, n := range needs {
		group.Go(func() error {
			held, err := n.heldBy(ctx, a.Reviews, user)
			if !held {
				errs[i] = field.Forbidden(n.at, fmt.Sprintf("%s, and %q may not %s", n.why, user.Username, n.right))
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(errs, func(e *field.Error) bool { return e == nil }), err
}

func lookupNeeds(r *rule.Rule, apis []kube.API, systemNamespace string) (needs []need) {
	for i := range r.Lookups {
		lookup := &r.Lookups[i]
		n := need{verb: "list", at: field.NewPath("spec", "refs").Index(i), why: "the rule looks up " + lookup.Kind.Kind}
		if lookup.Name != nil {
			n.verb = "get"
		}
		api, served := catalog.OfKind(apis, lookup.Kind)
		if n.resource = api.Resource; !served {
			// It may come to have any plural, and either scope.
			n.resource = kube.Resource{Group: lookup.Kind.Group, Name: "*"}
			n.why += ", which the cluster does not serve"
		}
		if api.Namespaced {
			n.namespace = lookup.Within
		}
		needs = append(needs, n)
	}
	return needs
}

// rightsNamespace is empty for a system rule. Its namespaces include future ones, so it needs its rights in the whole cluster.
func rightsNamespace(r *rule.Rule, rules *store.Snapshot) string {
	if r.Namespace == rules.SystemNamespace() {
		return ""
	}
	return r.Namespace
}

// objectNeeds covers the objects that the rule runs on.
func objectNeeds(r *rule.Rule, apis []kube.API, rules *store.Snapshot) (needs needList) {
	if r.Type == v1beta1.TypeGenerate {
		return generateNeeds(r, apis, rules)
	}
	namespace, at := rightsNamespace(r, rules), field.NewPath("spec", "match")
	if r.Scope.Resources != nil {
		at = field.NewPath("spec", "resources")
	}
	granting := mayGrant(r.Patch)
	for _, api := range apis {
		isSecret := api.Resource == kube.Resource{Name: "secrets"}
		if !isSecret && r.Type != v1beta1.TypePatch || api.ReadOnly || !r.Scope.Reaches(api) || !r.Scope.MatchesAPI(api) {
			continue
		}
		if isSecret {
			needs.add(right{verb: "get", resource: api.Resource, namespace: namespace}, at, "the rule can match Secrets")
		}
		if r.Type == v1beta1.TypePatch {
			needs.add(right{verb: "update", resource: api.Resource, namespace: namespace}, at, "the rule can patch "+api.String())
		}
		if granting {
			for _, wanted := range grantingRights(api, namespace, "", "") {
				needs.add(wanted, at, "the rule can change what "+api.String()+" grant")
			}
		}
	}
	if r.Type == v1beta1.TypePatch {
		needs.addUnserved(r, apis, right{verb: "update", namespace: namespace}, "patch")
	}
	return needs
}
