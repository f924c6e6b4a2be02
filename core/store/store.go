// Package store keeps compiled rules by namespace, and finds those that a request can concern.
//
// Readers take an immutable Snapshot without a lock. A write builds the next one beside it, sharing
// all that it does not change, so no request waits for a write.
package store

import (
	"maps"
	"sync"
	"sync/atomic"

	"dragnet/core/rule"
)

// Store is safe for concurrent use.
type Store struct {
	writing sync.Mutex
	current atomic.Pointer[Snapshot]
}

// New returns an empty store. The rules of systemNamespace reach beyond it.
func New(systemNamespace string) *Store {
	s := &Store{}
	s.current.Store(&Snapshot{systemNamespace: systemNamespace, namespaces: map[string]*ruleSet{}})
	return s
}

// Of returns a snapshot of some rules.
func Of(systemNamespace string, rules []*rule.Rule) *Snapshot {
	s := New(systemNamespace)
	s.Put(rules...)
	return s.Snapshot()
}

// Snapshot returns the rules as they are now.
func (s *Store) Snapshot() *Snapshot { return s.current.Load() }

// Put adds rules, or replaces those of the same namespace and name, in one step.
func (s *Store) Put(rules ...*rule.Rule) {
	byNamespace := map[string]changes{}
	for _, r := range rules {
		if byNamespace[r.Namespace] == nil {
			byNamespace[r.Namespace] = changes{}
		}
		byNamespace[r.Namespace][r.Name] = r
	}
	s.write(byNamespace)
}

// Delete removes a rule, if it is there.
func (s *Store) Delete(namespace, name string) {
	s.write(map[string]changes{namespace: {name: nil}})
}

// changes holds new rules by name, and nil for those to delete.
type changes map[string]*rule.Rule

func (s *Store) write(byNamespace map[string]changes) {
	s.writing.Lock()
	defer s.writing.Unlock()
	next := *s.current.Load()
	next.namespaces = maps.Clone(next.namespaces)
	for namespace, changed := range byNamespace {
		before := next.namespaces[namespace]
		after := before.with(changed, namespace == next.systemNamespace)
		next.count += after.len() - before.len()
		next.namespaces[namespace] = after
		if after.len() == 0 {
			delete(next.namespaces, namespace)
		}
	}
	next.system = next.namespaces[next.systemNamespace]
	s.current.Store(&next)
}
