package selector

import (
	"context"
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// The steps that it costs to hand a node to jsonpath, and to pass one on the way.
const (
	visitSteps = 12
	passSteps  = 2
)

type role uint8

const (
	roleMember     role = iota // a member of its parent
	roleRoot                   // the object
	roleRefs                   // $.syntheticRefs, whose members are looked up by name
	roleRef                    // one synthetic reference, or the item of forEach
	roleContainers             // $.syntheticRefs.containers, whose parent is the pod spec
)

// node is a value and the way to it. It implements jsonpath.Object.
//
// While a select runs, its values are nodes, *doc.Values, booleans, lists of results ([]any), or
// nil for undefined.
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

// listNode is a node that implements jsonpath.Array.
type listNode struct{ *node }

func (l listNode) Len() int { return l.value.Len() }

func nodeOf(x any) *node {
	switch n := x.(type) {
	case *node:
		return n
	case listNode:
		return n.node
	}
	return nil
}

func valueOf(x any) *doc.Value {
	switch x := x.(type) {
	case bool:
		return doc.NewBool(x)
	case *doc.Value:
		return x
	case []any:
		items := make([]doc.Member, 0, len(x))
		for _, result := range x {
			if v := valueOf(result); v != nil {
				items = append(items, doc.Member{Value: v})
			}
		}
		return doc.ListOf(items)
	}
	return nodeOf(x).resolve()
}

func (n *node) resolve() *doc.Value {
	if n == nil {
		return nil
	}
	if n.role == roleRefs && n.value == nil {
		n.value = n.env.Context.AllRefs()
	}
	return n.value
}

// boxed returns n as jsonpath must see it.
func (n *node) boxed() any {
	switch {
	case n == nil:
		return nil
	case n.value.Kind() == doc.List:
		return listNode{n}
	}
	return n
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

// child follows a key, or in a list an index, which counts from the end if it is negative.
func (n *node) child(key string, captured bool) *node {
	switch {
	case n == nil:
		return nil
	case n.role == roleRoot && key == eval.RefsKey:
		return n.env.newNode(node{role: roleRefs})
	case n.role == roleRefs && !captured:
		return n.env.ref(key)
	case n.resolve().Kind() != doc.List:
		return n.member(n.value.Find(key), captured)
	}
	index, err := strconv.Atoi(key)
	if err != nil {
		return nil
	}
	if index < 0 {
		index += n.value.Len()
	}
	return n.member(index, captured)
}

// SelectGVal serves unions and slices.
func (n *node) SelectGVal(_ context.Context, key string) (any, error) {
	if !n.env.Context.Budget.Spend(2 * visitSteps) {
		return nil, n.env.Context.Budget.Err()
	}
	return n.child(key, true).boxed(), nil
}

// ForEach serves wildcards and filters. Nodes know their location, so the key is not needed.
func (n *node) ForEach(visit func(key string, v any)) {
	for i := range n.resolve().Len() {
		if !n.env.Context.Budget.Spend(visitSteps) {
			return
		}
		visit("", n.member(i, true).boxed())
	}
}

func (n *node) item() Item {
	if n.role == roleContainers {
		return Item{Value: n.value}
	}
	depth, captures, top := 0, 0, n
	for ; top.parent != nil; top = top.parent {
		if depth++; top.captured {
			captures++
		}
	}
	item := Item{Value: n.resolve()}
	if !n.env.Context.Budget.Spend(depth) {
		return item
	}
	keys := make([]Key, depth+captures)
	location := keys[:depth:depth]
	item.Keys = keys[depth:]
	for ; n.parent != nil; n = n.parent {
		depth--
		location[depth] = Key{n.parent.value, int(n.position)}
		if n.captured {
			captures--
			item.Keys[captures] = n.key()
		}
	}
	if top.role == roleRoot {
		item.Location = location
	}
	return item
}
