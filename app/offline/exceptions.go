package offline

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// CompileException is Compile for a ModRuleException.
func (s *RuleSet) CompileException(object *doc.Value, namespace string, force bool) (*rule.Exception, field.ErrorList) {
	return rule.LoadException(object.JSON(), s.SystemNamespace, func(e *v1beta1.ModRuleException) {
		if force || e.Namespace == "" {
			e.Namespace = namespace
		}
		if force {
			e.Spec.TargetNamespaceRegex, e.Spec.NamespaceSelector = "", nil
		}
	})
}

// AddException is Add for a ModRuleException.
func (s *RuleSet) AddException(e *rule.Exception, origin fmt.Stringer) field.ErrorList {
	at, key := field.NewPath("metadata", "name"), v1beta1.ExceptionKind+" "+e.ID()
	if e.Name == "" {
		return field.ErrorList{field.Required(at, "messages name the exception")}
	}
	if first, taken := s.origins[key]; taken {
		return field.ErrorList{field.Invalid(at, e.Name, fmt.Sprintf("the exception %s is already defined at %s", e.ID(), first))}
	}
	s.exceptions = append(s.exceptions, e)
	s.setOrigin(key, origin)
	return nil
}

func (s *RuleSet) rulesWithExceptions() []*rule.Rule {
	if !s.AllAreSystem {
		return rule.ApplyExceptions(s.rules, s.exceptions)
	}
	rules, byRule := slices.Clone(s.rules), rule.ExceptionsByRule(s.exceptions)
	for i, r := range rules {
		rules[i] = r.WithExceptions(byRule[r.Name])
	}
	return rules
}

// LintException returns the warnings for one of the exceptions, once all rules have been added.
func (s *RuleSet) LintException(e *rule.Exception, now time.Time) []lint.Finding {
	return lint.Exception(e, func(name string) *rule.Rule { return s.byName[name] }, now)
}
