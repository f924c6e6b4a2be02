package rule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/eval"
	"dragnet/core/redact"
)

const (
	// maxExceptedRules bounds the access reviews for one exception. It is several times the whole library.
	maxExceptedRules = 256
	// maxReason is how much of a reason a message quotes.
	maxReason = 200
)

// Exception is a compiled entry of spec.exceptions, or a compiled ModRuleException. It is immutable.
type Exception struct {
	Reason string
	// Until is zero if it never ends.
	Until  time.Time
	Match  Match
	Action v1beta1.ExceptionAction

	// The rest is zero for an entry. Of Scope, only the namespaces count.
	Namespace, Name string
	Rules           []string
	Scope           *Scope
	Facts           Facts
	Weight          int
}

// ID returns "NAMESPACE/NAME" of a ModRuleException.
func (e *Exception) ID() string { return e.Namespace + "/" + e.Name }

// String names the exception in a message, with its reason.
func (e *Exception) String() string {
	reason := redact.Line(e.Reason, maxReason)
	if e.Scope == nil {
		return "the exception '" + reason + "'"
	}
	return "the " + v1beta1.ExceptionKind + " " + e.ID() + " ('" + reason + "')"
}

// Expired reports whether the exception has ended by that time.
func (e *Exception) Expired(now time.Time) bool { return !e.Until.IsZero() && !now.Before(e.Until) }

// DescribeExpiry is for an exception that has expired.
func (e *Exception) DescribeExpiry() string {
	return e.String() + " expired on " + strings.TrimSuffix(e.Until.UTC().Format(time.RFC3339), "T00:00:00Z")
}

// WhyNotFor returns why a ModRuleException cannot apply to a rule that it names, or "".
func (e *Exception) WhyNotFor(r *Rule) string {
	if r.ForEach == nil && slices.ContainsFunc(e.Match.Criteria, func(c Criterion) bool { return c.PerItem }) {
		return "spec.match reads the item of forEach, and the rule " + r.Name + " has no forEach"
	}
	return ""
}

// ParseTime reads an RFC 3339 time, or a date, which begins at midnight UTC.
func ParseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("must be a time such as 2030-01-31T12:00:00Z, or a date")
}

func (c *compiler) compileExceptions() {
	for i, spec := range c.spec.Exceptions {
		at := c.at.Child("exceptions").Index(i)
		if len(spec.Match) == 0 {
			c.Report(field.Required(at.Child("match"), "an exception needs at least one criterion"))
		}
		c.Exceptions = append(c.Exceptions, c.compileException(spec, at))
	}
}

func (c *compiler) compileException(spec v1beta1.Exception, at *field.Path) Exception {
	e := Exception{Reason: spec.Reason, Action: v1beta1.ExceptionSkip, Match: c.compileCriteria(spec.Match, at.Child("match"))}
	if spec.Reason == "" {
		c.Report(field.Required(at.Child("reason"), "say why there is an exception"))
	}
	if spec.Until != "" {
		var err error
		e.Until, err = ParseTime(spec.Until)
		c.Check(at.Child("until"), spec.Until, err, nil)
		c.Facts.Clock = true
	}
	return e
}

// LoadException is Load for a ModRuleException.
func LoadException(data []byte, systemNamespace string, adjust func(*v1beta1.ModRuleException)) (*Exception, field.ErrorList) {
	object, errs := decode[v1beta1.ModRuleException](data, v1beta1.ExceptionKind, exceptionType())
	if object == nil {
		return nil, errs
	}
	if adjust != nil {
		adjust(object)
	}
	compiled, more := CompileException(object, systemNamespace)
	errs = withLaterErrors(errs, more)
	if len(errs) > 0 {
		return nil, errs
	}
	return compiled, nil
}

// CompileException is Compile for a ModRuleException. See WithExceptions for how it takes effect.
func CompileException(object *v1beta1.ModRuleException, systemNamespace string) (compiled *Exception, errs field.ErrorList) {
	spec := &object.Spec
	// The criteria are compiled as those of a rule with forEach, so that they may read its item.
	c := &compiler{
		at:   field.NewPath("spec"),
		spec: &v1beta1.ModRuleSpec{ForEach: "$", TargetNamespaceRegex: spec.TargetNamespaceRegex, NamespaceSelector: spec.NamespaceSelector},
		Rule: &Rule{Scope: Scope{Namespace: object.Namespace, System: object.Namespace == systemNamespace}},
	}
	defer func() {
		if fault := recover(); fault != nil {
			compiled, errs = nil, field.ErrorList{field.InternalError(c.at, fmt.Errorf("%v", fault))}
		}
	}()
	e := c.compileException(v1beta1.Exception{Match: spec.Match, Reason: spec.Reason, Until: spec.Until}, c.at)
	optional(c, c.at.Child("action"), spec.Action, v1beta1.ExceptionSkip, v1beta1.ExceptionAudit, v1beta1.ExceptionWarn)
	c.checkExceptedRules(spec.Rules)
	c.compileExceptionScope()
	c.compileExceptionFacts(e)
	if len(c.Errors) > 0 {
		return nil, c.Errors[:min(len(c.Errors), maxErrors)]
	}
	e.Namespace, e.Name, e.Rules, e.Action = object.Namespace, object.Name, slices.Clone(spec.Rules), cmp.Or(spec.Action, e.Action)
	e.Scope, e.Facts, e.Weight = new(c.Scope), c.Facts, c.Unit.Weight
	return &e, nil
}

func (c *compiler) checkExceptedRules(names []string) {
	at := c.at.Child("rules")
	if len(names) == 0 {
		c.Report(field.Required(at, "name at least one ModRule of the system namespace"))
	}
	if len(names) > maxExceptedRules {
		c.Report(field.TooMany(at, len(names), maxExceptedRules))
		return
	}
	for i, name := range names {
		if validation.IsDNS1123Subdomain(name) != nil {
			c.Report(field.Invalid(at.Index(i), name, "must be the name of a ModRule of the system namespace, with no namespace or wildcard"))
		} else if slices.Index(names, name) < i {
			c.Report(field.Duplicate(at.Index(i), name))
		}
	}
}

func (c *compiler) compileExceptionScope() {
	const detail = "outside the system namespace, an exception covers only its own namespace"
	if !c.Scope.System && c.spec.TargetNamespaceRegex != "" {
		c.Report(field.Forbidden(c.at.Child("targetNamespaceRegex"), detail))
	}
	if !c.Scope.System && c.spec.NamespaceSelector != nil {
		c.Report(field.Forbidden(c.at.Child("namespaceSelector"), detail))
	}
	c.compileNamespaces()
}

// compileExceptionFacts keeps an exception from the lookups of a rule, which were made with the rights of another author.
func (c *compiler) compileExceptionFacts(e Exception) {
	for _, read := range c.Reads {
		if name, isRef := eval.RefName(read.Keys); isRef && name == "" {
			c.Report(field.Invalid(read.At, field.OmitValueType{}, "an exception must name the reference that it reads under syntheticRefs"))
		}
	}
	c.Match = e.Match
	c.compileAction() // there is none, but the facts ask for it
	c.compileFacts()
}
