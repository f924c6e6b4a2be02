// Package webhooks has the admission handlers that run no rules: the validation of ModRules, the
// guard of the opt-out label, and the annotation of Pods that are being bound.
package webhooks

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
)

// ModRulePath is where ModRuleValidator is served.
const ModRulePath = "/validate-modrule"

// ModRuleValidator refuses a ModRule that does not compile or that uses a right which its author lacks,
// with every error and its field path. The registration sends it only the requests that bring
// a new spec, and its own probes.
func ModRuleValidator(settings registration.Settings, authors Authors) http.Handler {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		switch {
		case request.SubResource == "status":
			return admission.Denied(registration.ProbeAnswer)
		case settings.Unmanaged(request.Namespace):
			return admission.Denied(fmt.Sprintf("the namespace %s is not one of Dragnet's --managed-namespaces, so a rule in it would have no effect", request.Namespace))
		}
		return validateModRule(ctx, request, settings.SystemNamespace, authors)
	})}
}

func validateModRule(ctx context.Context, request admission.Request, systemNamespace string, authors Authors) admission.Response {
	var stored rules.Stored
	if err := json.Unmarshal(request.Object.Raw, &stored); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	stored.Namespace = request.Namespace
	compiled, errs := stored.Compile(systemNamespace)
	if len(errs) == 0 {
		var err error
		if errs, err = authors.check(ctx, compiled, request.UserInfo); err != nil {
			return admission.Errored(http.StatusInternalServerError, fmt.Errorf("check the rights of the rule's author: %w", err))
		}
	}
	if len(errs) > 0 {
		invalid := apierrors.NewInvalid(v1beta1.GroupVersion.WithKind(v1beta1.Kind).GroupKind(), stored.Name, errs)
		return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &invalid.ErrStatus}}
	}
	return admission.Allowed("")
}
