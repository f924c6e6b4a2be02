// Package modrulehook has the admission handlers that run no rules: the validation of ModRules, the
// guard of the opt-out label, and the annotation of Pods that are being bound.
package modrulehook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/images"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/lint"
	"dragnet/core/redact"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// ModRulePath is where a Validator is served.
	ModRulePath = "/validate-modrule"
	// Once warnings exceed 4,096 characters together, the API server cuts each of them to 256.
	maxWarnings, maxWarningLength = 10, 600
	// discoveryWait is for a replica that has only just started.
	discoveryWait   = 3 * time.Second
	parallelReviews = 8
)

// Validator refuses a ModRule that does not compile, has an error in lint or uses a right which its author lacks,
// with every error and its field path, and warns of its likely mistakes. The registration sends it only
// the requests that bring a new spec, and its own probes.
type Validator struct {
	engine.Settings
	Reviews authorization.SubjectAccessReviewInterface
	// Kinds returns nil before the first discovery.
	Kinds func() *kube.Kinds
	Rules *store.Store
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
	var stored rules.Stored
	err := json.Unmarshal(request.Object.Raw, &stored)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	stored.Namespace = request.Namespace
	compiled, errs := stored.Compile(v.SystemNamespace)
	if len(errs) == 0 {
		errs = append(lint.Refusals(compiled), checkTrustedRoot(compiled)...)
	}
	if len(errs) == 0 {
		errs, err = v.checkRights(ctx, compiled, request.UserInfo)
	}
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, fmt.Errorf("check the rights of the rule's author: %w", err))
	}
	if len(errs) > 0 {
		invalid := apierrors.NewInvalid(v1beta1.GroupVersion.WithKind(v1beta1.Kind).GroupKind(), stored.Name, errs)
		return admission.Response{Result: &invalid.ErrStatus}
	}
	findings := lint.Without(lint.Among(compiled, v.Rules.Snapshot()), stored.Annotations[lint.IgnoreAnnotation])
	return admission.Allowed("").WithWarnings(warnings(compiled.ID(), findings)...)
}

func checkTrustedRoot(r *rule.Rule) field.ErrorList {
	if r.Verify == nil {
		return nil
	}
	if err := images.CheckTrustedRoot(r.Verify.Trust.TrustedRoot); err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec", "verify", "trustedRoot"), field.OmitValueType{}, err.Error())}
	}
	return nil
}

// checkRights returns an error for each right that the rule uses and the user lacks.
func (v Validator) checkRights(ctx context.Context, r *rule.Rule, user authenticationv1.UserInfo) (field.ErrorList, error) {
	discovered := func(context.Context) (bool, error) { return v.Kinds() != nil, nil }
	if err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, discoveryWait, true, discovered); err != nil {
		return nil, fmt.Errorf("learn the cluster's resources: %w", err)
	}
	needed := rightsOf(r, v.Kinds())
	if needed.refusals != nil {
		return needed.refusals, nil
	}
	if len(needed.rights) > 1 {
		everything := right{verb: "*", resource: anything}
		if held, err := everything.heldBy(ctx, v.Reviews, user); held || err != nil {
			return nil, err
		}
	}
	errs := make(field.ErrorList, len(needed.rights))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReviews)
	for i, n := range needed.rights {
		group.Go(func() error {
			held, err := n.heldBy(ctx, v.Reviews, user)
			if !held {
				errs[i] = field.Forbidden(n.at, fmt.Sprintf("%s, and %q may not %s", n.why, user.Username, n.right))
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(errs, func(e *field.Error) bool { return e == nil }), err
}

// warnings names the rule in each line, as kubectl does not when it applies several.
func warnings(id string, findings []lint.Finding) (lines []string) {
	for i, f := range findings {
		if i == maxWarnings {
			return append(lines, fmt.Sprintf("ModRule %s: and %d more; dragnet lint lists them", id, len(findings)-i))
		}
		lines = append(lines, "ModRule "+id+": "+redact.Line(f.String(), maxWarningLength))
	}
	return lines
}
