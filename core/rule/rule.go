// Package rule compiles a ModRule into the one form that validation, the store, dry runs and the
// command line all use.
package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/patch"
	"dragnet/core/lang/pattern"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
)

// Rule is a compiled ModRule. It is immutable, and safe for concurrent use.
type Rule struct {
	Namespace, Name string
	UID             types.UID
	Generation      int64
	// Created is zero for a rule that is not stored.
	Created time.Time
	Type    v1beta1.RuleType
	Action  v1beta1.Action
	Tier    int
	// FailurePolicy is empty unless the rule states one. It is Ignore for a rule that can refuse nothing.
	FailurePolicy v1beta1.FailurePolicy

	Scope Scope
	Facts Facts

	Match Match
	// ForEach may be nil. That of a Verify rule is its containers.
	ForEach       *selector.Select
	Exceptions    []Exception
	AllowExisting bool
	Lookups       []Lookup
	// Params may be nil.
	Params *doc.Value
	// SelectedVariables holds those of Variables that a select or template reads.
	Variables, SelectedVariables celexpr.Scope

	// Patch is set for a Patch rule, Message for a Reject rule, Generate for a Generate rule, and Verify for a Verify rule.
	Patch    patch.Patch
	Message  *render.Text
	Generate []Entry
	Verify   *Verify
	// GenerateOptions is zero for other rules.
	GenerateOptions GenerateOptions
	// MessageExpression may be nil.
	MessageExpression *celexpr.Expression

	// Weight goes with the rule's memory; see selector.Unit.
	Weight int
	// Size is the length of the JSON that the rule was loaded from.
	Size int

	id string
	// objects is nil unless ModRuleExceptions name the rule.
	objects *exceptionObjects
}

// ID returns "NAMESPACE/NAME".
func (r *Rule) ID() string { return r.id }

// CanReject reports whether the rule is a Reject or a Verify rule, which both judge the final object.
func (r *Rule) CanReject() bool { return r.Type == v1beta1.TypeReject || r.Type == v1beta1.TypeVerify }

// IsNewerThan reports whether an object was stored before the rule, by their times, which are whole seconds. What is not stored
// yet is the newer.
func (r *Rule) IsNewerThan(object *doc.Value) bool {
	created, err := time.Parse(time.RFC3339, object.Get("metadata", "creationTimestamp").Text())
	return err == nil && (r.Created.IsZero() || created.Before(r.Created))
}

// MayReadSecrets reports whether the rule can match Secrets, or looks one up.
func (r *Rule) MayReadSecrets() bool {
	return r.Facts.SecretLookups != nil || r.Scope.MatchesAPI(kube.BuiltIn().Versions(kube.SecretKind)[0])
}

// compiler fills in a rule from its spec.
type compiler struct {
	*Rule
	selector.Unit
	spec *v1beta1.ModRuleSpec
	at   *field.Path
}

// Compile returns the rule, or every error with the path of its field.
func Compile(modRule *v1beta1.ModRule, systemNamespace string) (compiled *Rule, errs field.ErrorList) {
	spec := &modRule.Spec
	c := &compiler{spec: spec, at: field.NewPath("spec"), Rule: &Rule{
		Namespace: modRule.Namespace, Name: modRule.Name, UID: modRule.UID, Generation: modRule.Generation,
		Created: modRule.CreationTimestamp.Time,
		Type:    spec.Type, Action: cmp.Or(spec.Action, v1beta1.Enforce), Tier: int(spec.ExecutionTier),
		Scope:         Scope{Namespace: modRule.Namespace, System: modRule.Namespace == systemNamespace},
		FailurePolicy: spec.FailurePolicy, AllowExisting: spec.AllowExisting,
		id: modRule.Namespace + "/" + modRule.Name,
	}}
	c.Scope.Operations = slices.Clone(spec.Operations())
	// Every replica compiles every stored rule, so a panic would keep them all from starting.
	defer func() {
		if fault := recover(); fault != nil {
			compiled, errs = nil, field.ErrorList{field.InternalError(c.at, fmt.Errorf("%v", fault))}
		}
	}()
	c.checkValues()
	c.compileNamespaces()
	c.compileLookups()
	c.compileVariables()
	c.compileMatch()
	c.compileExceptions()
	c.compileAction()
	c.compileGenerate()
	c.compileVerify()
	c.checkFields()
	c.compileSelectedVariables()
	c.compileFacts()
	c.compileResources()
	if len(c.Errors) > 0 {
		return nil, c.Errors[:min(len(c.Errors), maxErrors)]
	}
	c.Rule.Weight = c.Unit.Weight
	return c.Rule, nil
}

func oneOf[T ~string](c *compiler, at *field.Path, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		c.Report(field.NotSupported(at, value, allowed))
	}
}

func optional[T ~string](c *compiler, at *field.Path, value T, allowed ...T) {
	if value != "" {
		oneOf(c, at, value, allowed...)
	}
}

func (c *compiler) pattern(at *field.Path, source string) *pattern.Pattern {
	p, err := pattern.Compile(source)
	c.Check(at, source, err, nil)
	if err == nil {
		c.Weigh(at, source, p.Size())
	}
	return p
}

func (c *compiler) checkValues() {
	spec, at := c.spec, c.at
	oneOf(c, at.Child("type"), spec.Type, v1beta1.TypePatch, v1beta1.TypeReject, v1beta1.TypeGenerate, v1beta1.TypeVerify)
	optional(c, at.Child("action"), spec.Action, v1beta1.Enforce, v1beta1.Warn, v1beta1.Audit)
	optional(c, at.Child("failurePolicy"), spec.FailurePolicy, v1beta1.Fail, v1beta1.Ignore)
	if c.Action != v1beta1.Enforce || c.Type == v1beta1.TypeGenerate {
		c.FailurePolicy = v1beta1.Ignore
	}
	for i, operation := range spec.AdmissionOperations {
		oneOf(c, at.Child("admissionOperations").Index(i), operation, v1beta1.Create, v1beta1.Update, v1beta1.Delete, v1beta1.Connect)
	}
	if spec.ExecutionTier < v1beta1.MinTier || spec.ExecutionTier > v1beta1.MaxTier {
		detail := fmt.Sprintf("must be from %d to %d", v1beta1.MinTier, v1beta1.MaxTier)
		c.Report(field.Invalid(at.Child("executionTier"), spec.ExecutionTier, detail))
	}
}

func (c *compiler) compileAction() {
	spec, at := c.spec, c.at
	c.Patch = patch.Compile(spec.Patch, c.IsStrict(), at.Child("patch"), &c.Unit, c.Variables)
	if source := spec.MessageExpression; source != "" {
		c.MessageExpression = c.Variables.CompileField(&c.Unit, at.Child("messageExpression"), source, celexpr.String, c.ForEach != nil)
	}
	var err error
	c.Message, err = render.CompileText(spec.RejectMessage)
	if err == nil {
		err = c.checkItemKeys(c.Message.Keys())
	}
	c.Check(at.Child("rejectMessage"), field.OmitValueType{}, err, c.Message.Reads)
	if c.Type == v1beta1.TypePatch && len(spec.Patch) == 0 {
		c.Report(field.Required(at.Child("patch"), "a Patch rule needs at least one operation"))
	}
}

// checkItemKeys returns an error if forEach does not capture as many keys as a template reads.
func (c *compiler) checkItemKeys(keys int) error {
	if c.ForEach != nil && !c.ForEach.Branches() && keys == 1 {
		keys = 0 // the index in the list that forEach names
	}
	return selector.CheckKeys(keys, c.spec.ForEach, c.ForEach)
}

// checkFields refuses the fields of other types of rule.
func (c *compiler) checkFields() {
	const patching, rejecting, generating = string(v1beta1.TypePatch), string(v1beta1.TypeReject), string(v1beta1.TypeGenerate)
	const verifying = string(v1beta1.TypeVerify)
	if !slices.Contains([]string{patching, rejecting, generating, verifying}, string(c.Type)) {
		return
	}
	only := func(name string, isSet bool, types ...string) {
		if isSet && !slices.Contains(types, string(c.Type)) {
			c.Report(field.Forbidden(c.at.Child(name), fmt.Sprintf("only a %s rule has this field", strings.Join(types, " or "))))
		}
	}
	spec := c.spec
	only("patch", len(spec.Patch) > 0, patching)
	only("rejectMessage", spec.RejectMessage != "", rejecting)
	only("messageExpression", spec.MessageExpression != "", rejecting)
	only("forEach", spec.ForEach != "", rejecting, generating)
	only("allowExisting", spec.AllowExisting, rejecting, verifying)
	only("generate", len(spec.Generate) > 0, generating)
	only("generateOptions", spec.GenerateOptions != nil, generating)
	only("verify", spec.Verify != nil, verifying)
	only("admissionOperations", len(spec.AdmissionOperations) > 0, patching, rejecting)
	only("executionTier", spec.ExecutionTier != 0, patching, rejecting)
	only("failurePolicy", spec.FailurePolicy != "", patching, rejecting, verifying)
}
