package webhooks

import (
	"context"
	"fmt"
	"net/http"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
)

// OptOutPath is where OptOutGuard is served.
const OptOutPath = "/validate-opt-out"

// OptOutGuard allows a request only from someone who may write the rules that the opt-out label would
// turn away. The registration sends it only the requests that add the label to a Namespace.
func OptOutGuard(reviews authorization.SubjectAccessReviewInterface, systemNamespace string) http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		user := request.UserInfo
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: "create", Group: v1beta1.GroupVersion.Group, Resource: "modrules", Namespace: systemNamespace,
			},
		}}
		for key, values := range user.Extra {
			review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
		}
		review, err := reviews.Create(ctx, review, metav1.CreateOptions{})
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, fmt.Errorf("check the right to add the label %s: %w", v1beta1.IgnoreLabel, err))
		}
		if !review.Status.Allowed {
			return admission.Denied(fmt.Sprintf("the label %s=true exempts a namespace from every rule, so only someone who may create ModRules in %s can add it",
				v1beta1.IgnoreLabel, systemNamespace))
		}
		return admission.Allowed("")
	})}
}
