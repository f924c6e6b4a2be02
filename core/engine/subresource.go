package engine

import (
	"slices"

	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/scope"
)

// addition splits a request that adds a debug container or resizes a Pod: with is the Pod with only
// the containers that it touches, and without is the same but for what it adds. Both are nil for
// other requests.
func (e *evaluation) addition() (with, without *doc.Value) {
	subresource := e.req.Resource.Subresource
	if e.stored() == nil || e.req.Resource.Name != "pods" || subresource != rule.EphemeralContainers && subresource != rule.Resize {
		return nil, nil
	}
	with, without = e.input, e.input
	for _, list := range scope.ContainerLists {
		var touched, bare []*doc.Value
		stored := e.stored().Get("spec", list).Members()
		for _, m := range e.input.Get("spec", list).Members() {
			if !slices.ContainsFunc(stored, func(old doc.Member) bool { return doc.Equal(old.Value, m.Value) }) {
				if touched = append(touched, m.Value); subresource == rule.Resize {
					bare = append(bare, m.Value.Without("resources").Without("resizePolicy"))
				}
			}
		}
		with = with.WithPath([]string{"spec", list}, doc.NewList(touched...))
		without = without.WithPath([]string{"spec", list}, doc.NewList(bare...))
	}
	if !doc.Equal(e.input.Get("spec", "resources"), e.stored().Get("spec", "resources")) {
		without = without.WithPath([]string{"spec", "resources"}, nil)
	}
	return with, without
}
