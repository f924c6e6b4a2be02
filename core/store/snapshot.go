package store

import (
	"iter"
	"maps"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

// Snapshot is an immutable set of rules.
type Snapshot struct {
	systemNamespace string
	namespaces      map[string]*ruleSet
	system          *ruleSet
	count           int
}

// SystemNamespace returns the namespace whose rules reach beyond it.
func (s *Snapshot) SystemNamespace() string { return s.systemNamespace }

// Len returns the number of rules.
func (s *Snapshot) Len() int { return s.count }

// Get returns a rule, or nil.
func (s *Snapshot) Get(namespace, name string) *rule.Rule {
	for c := range s.namespaces[namespace].chunks() {
		if r := c.byName[name]; r != nil {
			return r
		}
	}
	return nil
}

// All yields every rule, by namespace, and within it in the order in which they run.
func (s *Snapshot) All() iter.Seq[*rule.Rule] {
	return func(yield func(*rule.Rule) bool) {
		for _, namespace := range slices.Sorted(maps.Keys(s.namespaces)) {
			for c := range s.namespaces[namespace].chunks() {
				for _, r := range c.rules {
					if !yield(r) {
						return
					}
				}
			}
		}
	}
}

// Covers reports whether r applies to objects in a namespace, which is empty for cluster-scoped ones.
// It goes by the name alone: the labels that a namespaceSelector asks for are tested for each request.
func (s *Snapshot) Covers(r *rule.Rule, namespace string) bool {
	if r.Namespace == s.systemNamespace {
		return systemRuleCovers(r, namespace)
	}
	return r.Namespace == namespace
}

func systemRuleCovers(r *rule.Rule, namespace string) bool {
	if r.NamespaceSelector != nil && namespace == "" {
		return false
	}
	if r.TargetNamespaces == nil {
		return namespace == "" || r.NamespaceSelector != nil
	}
	return r.TargetNamespaces.MatchString(namespace)
}

// Query asks for the rules of one type that concern a request.
type Query struct {
	Type      v1beta1.RuleType
	Operation v1beta1.Operation
	// OrCreate also asks for the rules that run on CREATE.
	OrCreate  bool
	Namespace string
	// FromTier leaves out Patch rules of lower tiers.
	FromTier int
}

// Runs reports whether r runs on the operation that is asked for.
func (q Query) Runs(r *rule.Rule) bool {
	return r.RunsOn(q.Operation) || q.OrCreate && r.RunsOn(v1beta1.Create)
}

// Candidates appends the rules in scope that may match the object of env, in the order in which
// they run. It uses the budget of env as scratch.
func (s *Snapshot) Candidates(rules []*rule.Rule, q Query, env *selector.Env) []*rule.Rule {
	return s.collect(rules, q, func(rules []*rule.Rule, c *chunk) []*rule.Rule { return c.candidates(rules, q, env) })
}

// InScope is Candidates without the index: it appends every rule in scope.
func (s *Snapshot) InScope(rules []*rule.Rule, q Query) []*rule.Rule {
	return s.collect(rules, q, func(rules []*rule.Rule, c *chunk) []*rule.Rule {
		for _, r := range c.rules {
			if tier(r) >= q.FromTier && q.Runs(r) && s.Covers(r, q.Namespace) {
				rules = append(rules, r)
			}
		}
		return rules
	})
}

func (s *Snapshot) collect(rules []*rule.Rule, q Query, from func([]*rule.Rule, *chunk) []*rule.Rule) []*rule.Rule {
	start := len(rules)
	for _, c := range s.system.of(q.Type) {
		rules = from(rules, c)
	}
	middle := len(rules)
	if q.Namespace != s.systemNamespace {
		for _, c := range s.namespaces[q.Namespace].of(q.Type) {
			rules = from(rules, c)
		}
	}
	if start < middle && middle < len(rules) && tier(rules[middle-1]) > tier(rules[middle]) {
		slices.SortStableFunc(rules[start:], func(a, b *rule.Rule) int { return tier(a) - tier(b) })
	}
	return rules
}
