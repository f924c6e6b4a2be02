package selector

import (
	"slices"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// ref returns the node of a synthetic reference. A view is reached by its real way, so that what is
// selected in it can be patched.
func (e *Env) ref(name string) *node {
	v := e.Context.Ref(name)
	if v == nil {
		return nil
	}
	if !eval.IsView(name) {
		return e.newNode(node{value: v, role: roleRef})
	}
	path, _ := eval.TemplatePath(e.Context.Object)
	template := e.newNode(node{value: e.Context.Object, role: roleRoot})
	for _, key := range path {
		template = template.child(key, false)
	}
	switch name {
	case eval.PodSpec:
		return template.child("spec", false)
	case eval.Containers:
		return e.newNode(node{value: v, parent: template.child("spec", false), role: roleContainers})
	}
	if template.value.Get("metadata") != v {
		template.value = template.value.With("metadata", v)
	}
	return template.child("metadata", false)
}

// container returns item i of the view of containers.
func (n *node) container(i int, captured bool) *node {
	list, position := eval.ContainerPlace(n.parent.value, i)
	if list == "" {
		return nil
	}
	container := n.parent.child(list, false).member(position, captured)
	container.inView = int32(i) + 1
	return container
}

// key returns the step to n as a wildcard or filter took it.
func (n *node) key() Key {
	if n.inView > 0 {
		return Key{n.env.Context.Ref(eval.Containers), int(n.inView) - 1}
	}
	return Key{n.parent.value, int(n.position)}
}

// Each is Items, except that a list which is the only result of a plain path gives its items.
func (s *Select) Each(env *Env) ([]Item, error) {
	if !s.Branches() || !s.Shared() || env.Context.Budget.Err() != nil {
		return s.each(env)
	}
	env.refreshMemos()
	if items, known := env.eachMemo[s.source]; known {
		return slices.Clone(items), nil
	}
	items, err := s.each(env)
	if err == nil {
		env.rememberEach(s.source, items)
	}
	return items, err
}

func (s *Select) each(env *Env) ([]Item, error) {
	items, err := s.Items(env)
	if len(items) != 1 || len(items[0].Keys) > 0 || s.Branches() || items[0].Value.Kind() != doc.List {
		return items, err
	}
	list := items[0].Value
	items = make([]Item, list.Len())
	for i := range items {
		items[i] = Item{Value: list.At(i), Keys: []Key{{list, i}}}
	}
	return items, err
}
