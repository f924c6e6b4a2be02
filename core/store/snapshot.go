package store

import (
	"iter"
	"maps"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/budget"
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

// SystemEnforcesIn reports whether a Patch, Reject or Verify rule of the system may be enforced in a namespace.
func (s *Snapshot) SystemEnforcesIn(namespace string) bool {
	enforces := func(r *rule.Rule) bool { return r.Action == v1beta1.Enforce && r.Scope.CoversNamespace(namespace) }
	chunks := slices.Concat(s.system.of(v1beta1.TypePatch), s.system.of(v1beta1.TypeReject), s.system.of(v1beta1.TypeVerify))
	return slices.ContainsFunc(chunks, func(c *chunk) bool { return slices.ContainsFunc(c.rules, enforces) })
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
	// SystemOnly leaves out the namespace's own rules.
	SystemOnly bool
	// ReadingAuthored asks the index only for the rules that may read the authored reference.
	ReadingAuthored bool
	// These are charged for the work of the index on the system's rules and on the namespace's own. They may be nil.
	SystemPool, NamespacePool *budget.Pool
}

// Candidates appends the rules that may be in scope and match the object of env, in the order in which
// they run. It uses the budget of env as scratch.
func (s *Snapshot) Candidates(rules []*rule.Rule, q Query, env *selector.Env) []*rule.Rule {
	return s.collect(rules, q, func(rules []*rule.Rule, c *chunk) []*rule.Rule { return c.candidates(rules, q, env) })
}

// Unindexed is Candidates without the index: it appends every rule of the system namespace and of the query's.
func (s *Snapshot) Unindexed(rules []*rule.Rule, q Query) []*rule.Rule {
	return s.collect(rules, q, func(rules []*rule.Rule, c *chunk) []*rule.Rule {
		for _, r := range c.rules {
			if tier(r) >= q.FromTier {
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
	if q.Namespace != s.systemNamespace && !q.SystemOnly {
		for _, c := range s.namespaces[q.Namespace].of(q.Type) {
			rules = from(rules, c)
		}
	}
	if start < middle && middle < len(rules) && tier(rules[middle-1]) > tier(rules[middle]) {
		slices.SortStableFunc(rules[start:], func(a, b *rule.Rule) int { return tier(a) - tier(b) })
	}
	return rules
}
