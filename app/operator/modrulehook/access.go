package modrulehook

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
)

// right is a verb on a resource in a namespace, or without one in the whole cluster.
type right struct {
	verb      string
	resource  kube.Resource
	namespace string
	// name is empty for all objects.
	name string
}

func (r right) String() string {
	what := strings.TrimSpace(r.verb + " " + r.resource.String() + " " + r.name)
	if r.namespace == "" {
		return what + " in the whole cluster"
	}
	return what + " in the namespace " + r.namespace
}

// heldBy asks the API server.
func (r right) heldBy(
	ctx context.Context, reviews authorization.SubjectAccessReviewInterface, user authenticationv1.UserInfo,
) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: r.verb, Group: r.resource.Group, Resource: r.resource.Name, Subresource: r.resource.Subresource,
			Namespace: r.namespace, Name: r.name,
		},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	review, err := reviews.Create(ctx, review, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}

// OptOutPath is where OptOutGuard is served.
const OptOutPath = "/validate-opt-out"

// OptOutGuard allows a request only from someone who may write the rules that the opt-out label would
// turn away. The registration sends it only the requests that add the label to a Namespace.
func OptOutGuard(reviews authorization.SubjectAccessReviewInterface, systemNamespace string) http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		needed := right{verb: "create", resource: kube.ModRules, namespace: systemNamespace}
		held, err := needed.heldBy(ctx, reviews, request.UserInfo)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, fmt.Errorf("check the right to add the opt-out label: %w", err))
		}
		if !held {
			return admission.Denied(fmt.Sprintf("the label %s=true exempts a namespace from every rule, "+
				"so only someone who may create ModRules in %s can add it", v1beta1.IgnoreLabel, systemNamespace))
		}
		return admission.Allowed("")
	})}
}
