package store

import (
	"iter"
	"maps"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
)

// Patching yields the Patch rules that may run together with those of a namespace: the system
// namespace's, and then its own or, for the system namespace, all others.
func (s *Snapshot) Patching(namespace string) iter.Seq[*rule.Rule] {
	others := []string{namespace}
	if namespace == s.systemNamespace {
		others = slices.DeleteFunc(slices.Sorted(maps.Keys(s.namespaces)), func(name string) bool { return name == namespace })
	}
	return func(yield func(*rule.Rule) bool) {
		for _, name := range append([]string{s.systemNamespace}, others...) {
			for _, c := range s.namespaces[name].of(v1beta1.TypePatch) {
				for _, r := range c.rules {
					if !yield(r) {
						return
					}
				}
			}
		}
	}
}
