package rule

import (
	"slices"

	"dragnet/core/scope"
)

// ReadsRef reports whether a select or template of the rule may read a synthetic reference.
func (r *Rule) ReadsRef(name string) bool {
	return slices.ContainsFunc(r.reads(), func(path []string) bool {
		return len(path) > 0 && path[0] == scope.RefsKey && (len(path) == 1 || path[1] == name)
	})
}

// reads returns the leading keys of the paths from the top of the object that the rule follows.
func (r *Rule) reads() [][]string {
	paths := slices.Concat(r.Patch.Reads(), r.Message.Reads())
	for i := range r.Match.Criteria {
		paths = append(paths, r.Match.Criteria[i].Select.Reads()...)
	}
	return paths
}
