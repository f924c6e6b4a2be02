package modrulehook

import (
	"context"
	"fmt"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rights"
	"dragnet/core/kube"
)

// OptOutPath is where OptOutGuard is served.
const OptOutPath = "/validate-opt-out"

// OptOutGuard allows a request only from someone who may write the rules that the opt-out label would
// turn away. The registration sends it only the requests that add the label to a Namespace.
func OptOutGuard(checker rights.Checker, systemNamespace string) http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		needed := rights.Right{Verb: "create", Resource: kube.ModRules, Namespace: systemNamespace}
		held, err := checker.Holds(ctx, request.UserInfo, needed)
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
