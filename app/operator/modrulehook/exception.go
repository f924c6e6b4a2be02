package modrulehook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rules"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// handleException refuses a ModRuleException that does not compile, or that names a rule which its author may not except.
func (v Validator) handleException(ctx context.Context, request admission.Request) admission.Response {
	var stored rules.StoredException
	err := json.Unmarshal(request.Object.Raw, &stored)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	stored.Namespace = request.Namespace
	compiled, errs := v.Loader.CompileNewException(&stored)
	if len(errs) == 0 {
		errs, err = v.Rights.MissingForException(ctx, compiled, v.SystemNamespace, request.UserInfo)
	}
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, fmt.Errorf("check the rights of the exception's author: %w", err))
	}
	if len(errs) > 0 {
		invalid := apierrors.NewInvalid(v1beta1.GroupVersion.WithKind(v1beta1.ExceptionKind).GroupKind(), stored.Name, errs)
		return admission.Response{Result: &invalid.ErrStatus}
	}
	installed := v.Rules.Snapshot()
	named := func(name string) *rule.Rule { return installed.Get(v.SystemNamespace, name) }
	findings := lint.Without(lint.Exception(compiled, named, time.Now()), stored.Annotations[lint.IgnoreAnnotation])
	return admission.Allowed("").WithWarnings(warnings(v1beta1.ExceptionKind+" "+compiled.ID(), findings)...)
}
