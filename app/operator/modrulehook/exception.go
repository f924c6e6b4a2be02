package modrulehook

import (
	"context"
	"fmt"
	"net/http"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rules"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// handleException refuses a ModRuleException that does not compile, or that names a rule which its author may not except.
// oldAuthor is that of the version which it replaces.
func (v Validator) handleException(
	ctx context.Context, user authenticationv1.UserInfo, stored *rules.StoredException, oldAuthor string,
) admission.Response {
	compiled, errs := v.Loader.CompileNewException(stored)
	author, err := v.author(ctx, user, stored.Author(), oldAuthor)
	if len(errs) == 0 && err == nil {
		answer := v.Rights.MissingForExceptions(ctx, user, v.SystemNamespace, compiled)[0]
		errs, err = answer.Lost, answer.Err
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
	return v.withAuthor(&stored.Stored, author).WithWarnings(warnings(v1beta1.ExceptionKind+" "+compiled.ID(), findings)...)
}
