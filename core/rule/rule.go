// Package rule compiles a ModRule into the one form that validation, the store, dry runs and the
// command line all use.
package rule

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/patch"
	"dragnet/core/pattern"
	"dragnet/core/render"
	"dragnet/core/selector"
)

// Rule is a compiled ModRule. It is immutable, and safe for concurrent use.
type Rule struct {
	Namespace, Name string
	UID             types.UID
	Generation      int64
	Type            v1beta1.RuleType
	Tier            int
	Operations      []v1beta1.Operation
	// FailurePolicy is empty unless the rule states one.
	FailurePolicy v1beta1.FailurePolicy
	// TargetNamespaces is nil unless the rule has a targetNamespaceRegex.
	TargetNamespaces *pattern.Pattern

	Match Match
	// Patch is set for a Patch rule, and Message for a Reject rule.
	Patch   patch.Patch
	Message *render.Text

	// Weight goes with the rule's memory; see selector.Scale.
	Weight int

	id    string
	reach reach
}

// ID returns "NAMESPACE/NAME".
func (r *Rule) ID() string { return r.id }

// RunsOn reports whether the rule lists the operation.
func (r *Rule) RunsOn(operation v1beta1.Operation) bool {
	return slices.Contains(r.Operations, operation)
}

// Compile returns the rule, or every error with the path of its field.
func Compile(modRule *v1beta1.ModRule) (*Rule, field.ErrorList) {
	spec, at := &modRule.Spec, field.NewPath("spec")
	r := &Rule{
		Namespace: modRule.Namespace, Name: modRule.Name, UID: modRule.UID, Generation: modRule.Generation,
		Type: spec.Type, Tier: int(spec.ExecutionTier), Operations: slices.Clone(spec.Operations()),
		FailurePolicy: spec.FailurePolicy,
		id:            modRule.Namespace + "/" + modRule.Name,
	}
	var scale selector.Scale
	errs := slices.Concat(
		oneOf(at.Child("type"), spec.Type, v1beta1.TypePatch, v1beta1.TypeReject),
		r.compileScope(spec, at),
		r.compileMatch(spec, at, &scale),
		r.compileAction(spec, at, &scale),
		r.compileReach(spec, at),
	)
	if len(errs) > 0 {
		return nil, errs[:min(len(errs), maxErrors)]
	}
	if r.Weight = scale.Total; r.TargetNamespaces != nil {
		r.Weight += r.TargetNamespaces.Size()
	}
	return r, nil
}

func oneOf[T ~string](at *field.Path, value T, allowed ...T) field.ErrorList {
	if slices.Contains(allowed, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(at, value, allowed)}
}

func optional[T ~string](at *field.Path, value T, allowed ...T) field.ErrorList {
	if value == "" {
		return nil
	}
	return oneOf(at, value, allowed...)
}

func (r *Rule) compileScope(spec *v1beta1.ModRuleSpec, at *field.Path) field.ErrorList {
	errs := optional(at.Child("failurePolicy"), spec.FailurePolicy, v1beta1.Fail, v1beta1.Ignore)
	for i, operation := range spec.AdmissionOperations {
		errs = append(errs, oneOf(at.Child("admissionOperations").Index(i), operation, v1beta1.Create, v1beta1.Update, v1beta1.Delete, v1beta1.Connect)...)
	}
	if spec.ExecutionTier < v1beta1.MinTier || spec.ExecutionTier > v1beta1.MaxTier {
		errs = append(errs, field.Invalid(at.Child("executionTier"), spec.ExecutionTier,
			fmt.Sprintf("must be from %d to %d", v1beta1.MinTier, v1beta1.MaxTier)))
	}
	if spec.TargetNamespaceRegex != "" {
		var err error
		if r.TargetNamespaces, err = pattern.Compile(spec.TargetNamespaceRegex); err != nil {
			errs = append(errs, field.Invalid(at.Child("targetNamespaceRegex"), spec.TargetNamespaceRegex, err.Error()))
		}
	}
	return errs
}

func (r *Rule) compileMatch(spec *v1beta1.ModRuleSpec, at *field.Path, scale *selector.Scale) (errs field.ErrorList) {
	if len(spec.Match) == 0 {
		return field.ErrorList{field.Required(at.Child("match"), "a rule needs at least one criterion")}
	}
	r.Match, errs = compileMatch(spec.Match, at.Child("match"), scale)
	return errs
}

func (r *Rule) compileAction(spec *v1beta1.ModRuleSpec, at *field.Path, scale *selector.Scale) (errs field.ErrorList) {
	r.Patch, errs = patch.Compile(spec.Patch, at.Child("patch"), scale)
	var err error
	if r.Message, err = render.CompileText(spec.RejectMessage); err != nil {
		errs = append(errs, field.Invalid(at.Child("rejectMessage"), field.OmitValueType{}, err.Error()))
	}
	switch {
	case r.Type == v1beta1.TypeReject && len(spec.Patch) > 0:
		errs = append(errs, field.Forbidden(at.Child("patch"), "only a Patch rule has operations"))
	case r.Type == v1beta1.TypePatch && len(spec.Patch) == 0:
		errs = append(errs, field.Required(at.Child("patch"), "a Patch rule needs at least one operation"))
	}
	if r.Type == v1beta1.TypePatch && spec.RejectMessage != "" {
		errs = append(errs, field.Forbidden(at.Child("rejectMessage"), "only a Reject rule has a message"))
	}
	return errs
}
