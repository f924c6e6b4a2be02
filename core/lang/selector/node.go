package selector

import (
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

type role uint8

const (
	roleMember     role = iota // a member of its parent
	roleRoot                   // $: the object, with syntheticRefs as one more key
	roleObject                 // the object without that key, as a descent sees it
	roleRefs                   // $.syntheticRefs, whose members are looked up by name
	roleRef                    // one synthetic reference, or the item of forEach
	roleContainers             // $.syntheticRefs.containers, whose parent is the pod spec
)

// node is a value and the way to it.
type node struct {
	value    *doc.Value
	parent   *node
	env      *Env
	position int32
	// inView is one more than the position of a container in $.syntheticRefs.containers.
	inView   int32
	role     role
	captured bool
}

func (n *node) resolve() *doc.Value {
	if n.role == roleRefs && n.value == nil {
		n.value = n.env.Context.AllRefs()
	}
	return n.value
}

func (n *node) member(position int, captured bool) *node {
	if n.role == roleContainers {
		return n.container(position, captured)
	}
	v := n.value.At(position)
	if v == nil {
		return nil
	}
	return n.env.newNode(node{value: v, parent: n, position: int32(position), captured: captured})
}

// child follows a key or an index.
func (n *node) child(key string, captured bool) *node {
	switch {
	case n == nil:
		return nil
	case n.role == roleRoot && key == eval.RefsKey && captured:
		return n.env.capturedRef(key, n.env.Context.AllRefs())
	case n.role == roleRoot && key == eval.RefsKey:
		return n.env.newNode(node{role: roleRefs})
	case n.role == roleRefs && captured:
		return n.env.capturedRef(key, n.env.Context.Ref(key))
	case n.role == roleRefs:
		return n.env.ref(key)
	}
	return n.member(positionOf(n.resolve(), key), captured)
}

// capturedRef makes up a container for a reference, as a captured key needs one.
func (e *Env) capturedRef(key string, v *doc.Value) *node {
	return e.newNode(node{value: doc.NewObject(doc.Member{Key: key, Value: v}), role: roleRef}).member(0, true)
}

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
	template := e.newNode(node{value: e.Context.Object, role: roleRoot})
	for _, key := range e.Context.TemplatePath() {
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
