// Package modrulehook has the admission handlers that run no rules: the validation of ModRules, the
// guard of the opt-out label, and the annotation of Pods that are being bound.
package modrulehook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/images"
	"dragnet/controllers/registration"
	"dragnet/controllers/rights"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
	"dragnet/core/lint"
	"dragnet/core/redact"
	"dragnet/core/store"
)

const (
	// ModRulePath is where a Validator is served, and AuthorPath where one is with RecordAuthor.
	ModRulePath, AuthorPath = "/validate-modrule", "/mutate-modrule"
	// Once warnings exceed 4,096 characters together, the API server cuts each of them to 256.
	maxWarnings, maxWarningLength = 10, 600
)

// Validator refuses a ModRule that does not compile, has an error in lint, exceeds the allowance of its namespace or uses a
// right which its author lacks, with every error and its field path, and warns of its likely mistakes. The registration sends it
// only the requests that bring a new spec or change the recorded author, and its own probes.
type Validator struct {
	engine.Settings
	Rights rights.Checker
	Loader *rules.Loader
	Rules  *store.Store
	// RecordAuthor is for the mutating phase, which sets the annotation. The validating phase sees that it has stayed.
	RecordAuthor bool
}

// Handle implements admission.Handler.
func (v Validator) Handle(ctx context.Context, request admission.Request) admission.Response {
	switch {
	case request.SubResource == "status":
		return admission.Denied(registration.ProbeAnswer)
	case endsOrphaningEarly(request):
		return admission.Denied("the finalizer orphan stays until Dragnet has seen it, or the rule's objects would be deleted")
	case v.Unmanaged(request.Namespace):
		return admission.Denied("the namespace " + request.Namespace +
			" is not one of Dragnet's --managed-namespaces, so a rule in it would have no effect")
	}
	var stored, old rules.Stored
	err := json.Unmarshal(request.Object.Raw, &stored)
	if err == nil && request.Operation == admissionv1.Update {
		err = json.Unmarshal(request.OldObject.Raw, &old)
	}
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	stored.Namespace = request.Namespace
	if old.Author() != "" && stored.Author() == "" && stored.SameRule(&old) {
		// kubectl replace drops the annotations that its file lacks.
		return v.withAuthor(&stored, old.Author())
	}
	if request.Kind.Kind == v1beta1.ExceptionKind {
		return v.handleException(ctx, request.UserInfo, &rules.StoredException{Stored: stored}, old.Author())
	}
	compiled, errs := v.Loader.CompileNew(ctx, &stored)
	if len(errs) == 0 {
		errs = append(lint.Refusals(compiled), images.CheckTrust(compiled)...)
	}
	if len(errs) == 0 {
		errs, err = v.Rights.Missing(ctx, compiled, request.UserInfo)
	}
	author := ""
	if len(errs) == 0 && err == nil && rights.DependsOnAuthor(compiled) {
		author, err = v.author(ctx, request.UserInfo, stored.Author(), old.Author())
	}
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, fmt.Errorf("check the rights of the rule's author: %w", err))
	}
	if len(errs) > 0 {
		invalid := apierrors.NewInvalid(v1beta1.GroupVersion.WithKind(v1beta1.Kind).GroupKind(), stored.Name, errs)
		return admission.Response{Result: &invalid.ErrStatus}
	}
	findings := lint.Without(lint.Among(compiled, v.Rules.Snapshot(), time.Now()), stored.Annotations[lint.IgnoreAnnotation])
	return v.withAuthor(&stored, author).WithWarnings(warnings(v1beta1.Kind+" "+compiled.ID(), findings)...)
}

// warnings names the rule in each line, as kubectl does not when it applies several.
func warnings(name string, findings []lint.Finding) (lines []string) {
	for i, f := range findings {
		if i == maxWarnings {
			return append(lines, fmt.Sprintf("%s: and %d more; dragnet lint lists them", name, len(findings)-i))
		}
		lines = append(lines, name+": "+redact.Line(f.String(), maxWarningLength))
	}
	return lines
}
