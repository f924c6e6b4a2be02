package rule

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
)

// exceptionObjects holds the ModRuleExceptions of a rule, so that a request sees only those that can cover it.
type exceptionObjects struct {
	all, system []*Exception
	byNamespace map[string][]*Exception
	// written is the rule without them.
	written *Rule
}

// ApplyExceptions returns the rules, each with the ModRuleExceptions that name it. Only system rules take any.
func ApplyExceptions(rules []*Rule, exceptions []*Exception) []*Rule {
	byRule := ExceptionsByRule(exceptions)
	rules = slices.Clone(rules)
	for i, r := range rules {
		if r.Scope.System {
			rules[i] = r.WithExceptions(byRule[r.Name])
		}
	}
	return rules
}

// ExceptionsByRule groups ModRuleExceptions by the names in their spec.rules.
func ExceptionsByRule(exceptions []*Exception) map[string][]*Exception {
	byRule := map[string][]*Exception{}
	for _, e := range exceptions {
		for _, name := range e.Rules {
			byRule[name] = append(byRule[name], e)
		}
	}
	return byRule
}

// WithExceptions returns the rule with these ModRuleExceptions in place of any that it had. Their order does not matter.
func (r *Rule) WithExceptions(exceptions []*Exception) *Rule {
	r = r.AsWritten()
	objects := &exceptionObjects{written: r, byNamespace: map[string][]*Exception{}}
	objects.all = slices.DeleteFunc(slices.Clone(exceptions), func(e *Exception) bool { return e.WhyNotFor(r) != "" })
	if len(objects.all) == 0 {
		return r
	}
	slices.SortFunc(objects.all, func(a, b *Exception) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	for _, e := range objects.all {
		if e.Scope.System {
			objects.system = append(objects.system, e)
		} else {
			objects.byNamespace[e.Namespace] = append(objects.byNamespace[e.Namespace], e)
		}
	}
	excepted := *r
	excepted.objects = objects
	return &excepted
}

// AsWritten returns the rule that Compile gave, which has no ModRuleExceptions.
func (r *Rule) AsWritten() *Rule {
	if r.objects == nil {
		return r
	}
	return r.objects.written
}

// WithAction returns the rule as it acts under an exception that says Warn or Audit. That never makes it stricter.
func (r *Rule) WithAction(action v1beta1.ExceptionAction) *Rule {
	if r.Action == v1beta1.Audit || r.Action == v1beta1.Action(action) {
		return r
	}
	lowered := *r
	lowered.Action, lowered.FailurePolicy = v1beta1.Action(action), v1beta1.Ignore
	return &lowered
}

// ExceptionsIn yields the entries of spec.exceptions, and then the ModRuleExceptions that may cover a namespace. That is
// empty for cluster-scoped objects, or v1beta1.AllNamespaces.
func (r *Rule) ExceptionsIn(namespace string) iter.Seq[*Exception] {
	return func(yield func(*Exception) bool) {
		for i := range r.Exceptions {
			if !yield(&r.Exceptions[i]) {
				return
			}
		}
		if r.objects == nil {
			return
		}
		lists := [][]*Exception{r.objects.system, r.objects.byNamespace[namespace]}
		if namespace == v1beta1.AllNamespaces {
			lists[0] = r.objects.all
		}
		for _, list := range lists {
			for _, e := range list {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// FactsIn returns the rule's Facts, with what its ModRuleExceptions read in a namespace; see ExceptionsIn.
func (r *Rule) FactsIn(namespace string) *Facts {
	if r.objects == nil {
		return &r.Facts
	}
	f := r.Facts
	f.Reads, f.Refs = slices.Clone(f.Reads), slices.Clone(f.Refs)
	for e := range r.ExceptionsIn(namespace) {
		f.Reads, f.Refs = append(f.Reads, e.Facts.Reads...), append(f.Refs, e.Facts.Refs...)
	}
	return &f
}

// NextExpiry returns when the next of some exceptions ends, or zero.
func NextExpiry(exceptions iter.Seq[*Exception], now time.Time) (next time.Time) {
	for e := range exceptions {
		if e.Until.After(now) && (next.IsZero() || e.Until.Before(next)) {
			next = e.Until
		}
	}
	return next
}

// exceptionNamespace returns the namespace whose ModRuleExceptions count for an object. What a Generate rule makes
// for a Namespace lands in it, so there it is the Namespace itself.
func (r *Rule) exceptionNamespace(s *eval.Context) string {
	if r.objects != nil && r.Type == v1beta1.TypeGenerate && kube.KindOf(s.Object).GroupKind() == kube.NamespaceKind {
		return s.Object.Get("metadata", "name").Text()
	}
	return s.Namespace
}

// selectsNamespace stops the rule if the labels of the namespace are needed, and cannot be had.
func (e *Exception) selectsNamespace(s *eval.Context) bool {
	labels, known := s.Refs.(NamespaceLabels)
	if e.Scope == nil || !known {
		return e.Scope == nil || e.Scope.selector == nil
	}
	selected, err := e.Scope.selectsNamespace(&Request{Namespace: s.Namespace, Labels: labels})
	if err != nil {
		s.Budget.Abort(err)
	}
	return selected
}
