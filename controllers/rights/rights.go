// Package rights keeps whoever writes a rule from doing through it what they may not do themselves. It works out the
// rights that a rule uses (needed.go), and asks the API server whether its author holds them.
package rights

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"cmp"

	"dragnet/core/kube"
	"dragnet/core/rule"
)

const (
	// discoveryWait is for a replica that has only just started.
	discoveryWait   = 3 * time.Second
	parallelReviews = 8
)

// Right is a verb on a resource in a namespace, or without one in the whole cluster.
type Right struct {
	Verb      string
	Resource  kube.Resource
	Namespace string
	// Name is empty for all objects.
	Name string
}

func (r Right) String() string {
	what := strings.TrimSpace(r.Verb + " " + r.Resource.String() + " " + r.Name)
	if r.Namespace == "" {
		return what + " in the whole cluster"
	}
	return what + " in the namespace " + r.Namespace
}

// Checker asks the API server what users may do.
type Checker struct {
	Reviews authorization.SubjectAccessReviewInterface
	// Kinds returns nil before the first discovery.
	Kinds func() *kube.Kinds
}

// Holds returns an error if the API server, or an authorizer behind it, cannot tell.
func (c Checker) Holds(ctx context.Context, user authenticationv1.UserInfo, r Right) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: r.Verb, Group: r.Resource.Group, Resource: r.Resource.Name, Subresource: r.Resource.Subresource,
			Namespace: r.Namespace, Name: r.Name,
		},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	review, err := c.Reviews.Create(ctx, review, metav1.CreateOptions{})
	if err != nil {
		return false, err
	}
	// RBAC reports a binding to a missing role as a reason, and not as such an error.
	if status := review.Status; !status.Allowed && status.EvaluationError != "" {
		return false, errors.New(status.EvaluationError)
	}
	return review.Status.Allowed, nil
}

// Missing returns an error for each right that a rule uses and the user who writes it lacks.
func (c Checker) Missing(ctx context.Context, r *rule.Rule, user authenticationv1.UserInfo) (field.ErrorList, error) {
	served, err := c.served(ctx)
	if err != nil {
		return nil, err
	}
	needed := rightsOf(r, served)
	if needed.refusals != nil {
		return needed.refusals, nil
	}
	answer := c.answer(ctx, user, [][]neededRight{needed.rights})[0]
	return answer.Lost, answer.Err
}

// Answer has an error in Lost for each right that the user is known to lack. Err is set only if there is none, and the
// API server could not tell of some.
type Answer struct {
	Lost field.ErrorList
	Err  error
}

// ErrNotServed is the Err of an Answer if the user lacks only what stands in for a kind that is not served. Nothing is read or
// written of such a kind, so that is no reason to stop a rule. Nor is it one to resume it, as the kind may come back at any time.
var ErrNotServed = errors.New("the cluster does not serve a kind that the rule uses")

// Lost tells, for each of a user's stored rules, which rights for its lookups and generated objects the user has lost.
func (c Checker) Lost(ctx context.Context, user authenticationv1.UserInfo, rules []*rule.Rule) []Answer {
	served, err := c.served(ctx)
	if err != nil {
		return slices.Repeat([]Answer{{Err: err}}, len(rules))
	}
	needed := make([][]neededRight, len(rules))
	for i, r := range rules {
		needed[i] = ongoingRightsOf(r, served).rights
		for j := range needed[i] {
			needed[i][j].undecided = needed[i][j].Resource.Name == "*"
		}
	}
	return c.answer(ctx, user, needed)
}

func (c Checker) served(ctx context.Context) (*kube.Kinds, error) {
	discovered := func(context.Context) (bool, error) { return c.Kinds() != nil, nil }
	if err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, discoveryWait, true, discovered); err != nil {
		return nil, fmt.Errorf("learn the cluster's resources: %w", err)
	}
	return c.Kinds(), nil
}

type review struct {
	held bool
	err  error
}

// answer returns one Answer for each list of rights. It asks for each right once.
func (c Checker) answer(ctx context.Context, user authenticationv1.UserInfo, needed [][]neededRight) []Answer {
	answers, reviews := make([]Answer, len(needed)), map[Right]*review{}
	for _, n := range slices.Concat(needed...) {
		reviews[n.Right] = &review{}
	}
	if len(reviews) > 1 {
		if everything, _ := c.Holds(ctx, user, Right{Verb: "*", Resource: anything}); everything {
			return answers
		}
	}
	var group errgroup.Group
	group.SetLimit(parallelReviews)
	for right, r := range reviews {
		group.Go(func() error {
			r.held, r.err = c.Holds(ctx, user, right)
			return nil
		})
	}
	_ = group.Wait()
	for i, rights := range needed {
		a := &answers[i]
		for _, n := range rights {
			switch r := reviews[n.Right]; {
			case r.err != nil:
				a.Err = r.err
			case r.held:
			case n.undecided:
				a.Err = cmp.Or(a.Err, ErrNotServed)
			default:
				a.Lost = append(a.Lost, field.Forbidden(n.at, fmt.Sprintf("%s, and %q may not %s", n.why, user.Username, n.Right)))
			}
		}
		if a.Lost != nil {
			a.Err = nil
		}
	}
	return answers
}
