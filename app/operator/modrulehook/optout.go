package modrulehook

import (
	"context"
	"fmt"
	"net/http"

	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
)

// OptOutPath is where OptOutGuard is served.
const OptOutPath = "/validate-opt-out"

// OptOutGuard allows a request only from someone who may write the rules that the opt-out label would
// turn away. The registration sends it only the requests that add the label to a Namespace.
func OptOutGuard(reviews authorization.SubjectAccessReviewInterface, systemNamespace string) http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		needed := right{verb: "create", resource: kube.Resource{Group: v1beta1.GroupVersion.Group, Name: "modrules"}, namespace: systemNamespace}
		held, err := needed.heldBy(ctx, reviews, request.UserInfo)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, fmt.Errorf("check the right to add the label %s: %w", v1beta1.IgnoreLabel, err))
		}
		if !held {
			return admission.Denied(fmt.Sprintf("the label %s=true exempts a namespace from every rule, so only someone who may create ModRules in %s can add it",
				v1beta1.IgnoreLabel, systemNamespace))
		}
		return admission.Allowed("")
	})}
}
