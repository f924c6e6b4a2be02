package engine

import (
	"cmp"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// addition isolates what a request adds to a Pod through a debug container or a resize: with is the
// Pod with only the containers that it touches. The baselines are the same but for the addition: with
// those containers as they are stored, and with no resources. All are nil for other requests.
func (e *evaluation) addition() (with *doc.Value, baselines []*doc.Value) {
	if e.stored() == nil || !e.scope.API.AddsToPod() {
		return nil, nil
	}
	with, before, bare := e.input, visible(e.stored()), e.input.WithPath([]string{"spec", "resources"}, nil)
	for _, list := range eval.ContainerLists {
		path := []string{"spec", list}
		var touched, asStored, stripped []*doc.Value
		stored := e.stored().Get(path...)
		for _, m := range e.input.Get(path...).Members() {
			sameName := func(old doc.Member) bool { return doc.Equal(old.Value.Get("name"), m.Value.Get("name")) }
			old := stored.At(slices.IndexFunc(stored.Members(), sameName))
			if !doc.Equal(old, m.Value) {
				touched = append(touched, m.Value)
				asStored = append(asStored, old)
				stripped = append(stripped, old.Without("resources"))
			}
		}
		with = with.WithPath(path, doc.NewList(touched...))
		before = before.WithPath(path, doc.NewList(asStored...))
		bare = bare.WithPath(path, doc.NewList(stripped...))
	}
	return with, []*doc.Value{before, bare}
}

// withinAddition keeps a patch only in the containers that a debug or resize request touches. The API server drops the rest.
func (e *evaluation) withinAddition(before, patched *doc.Value) (after *doc.Value) {
	touched, _ := e.addition()
	after = before
	for _, list := range eval.ContainerLists {
		path := []string{"spec", list}
		containers := slices.Clone(before.Get(path...).Members())
		for i, m := range containers {
			if sameItem(touched.Get(path...), m.Value) != nil {
				containers[i].Value = cmp.Or(sameItem(patched.Get(path...), m.Value), m.Value)
			}
		}
		if !slices.Equal(containers, before.Get(path...).Members()) {
			after = after.WithPath(path, doc.ListOf(containers))
		}
	}
	return after
}
