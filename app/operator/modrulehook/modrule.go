// Package modrulehook has the admission handlers that run no rules: the validation of ModRules, the
// guard of the opt-out label, and the annotation of Pods that are being bound.
package modrulehook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/lint"
)

// Once warnings exceed 4,096 characters together, the API server cuts each of them to 256.
const maxWarnings, maxWarningLength = 10, 600

// ModRulePath is where ModRuleValidator is served.
const ModRulePath = "/validate-modrule"

// ModRuleValidator refuses a ModRule that does not compile or that uses a right which its author lacks,
// with every error and its field path, and warns of its likely mistakes. The registration sends it only
// the requests that bring a new spec, and its own probes.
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
		return admission.Response{Result: &invalid.ErrStatus}
	}
	findings := lint.Without(lint.Among(compiled, authors.Rules.Snapshot()), stored.Annotations[lint.IgnoreAnnotation])
	return admission.Allowed("").WithWarnings(warnings(compiled.ID(), findings)...)
}

// warnings names the rule in each line, as kubectl does not when it applies several.
func warnings(id string, findings []lint.Finding) (lines []string) {
	for i, f := range findings {
		if i == maxWarnings {
			return append(lines, fmt.Sprintf("ModRule %s: and %d more; dragnet lint lists them", id, len(findings)-i))
		}
		// The API server drops a warning that holds a control character.
		lines = append(lines, strings.Map(graphic, fmt.Sprintf("ModRule %s: %.*s", id, maxWarningLength, f)))
	}
	return lines
}

func graphic(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}
