package guard

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// mutability says who may change a field in an update.
type mutability uint8

const (
	free mutability = iota
	// requestOnly is for a change that restarts a container, or that only some clusters accept. A rule may patch a new value of
	// the field, and may not be the one to change it.
	requestOnly
	frozen
)

// condition is a fact about an update. object is the request, as rules have patched it so far.
type condition func(object, stored *doc.Value) bool

// constraint is what holds for one field and all below it.
type constraint struct {
	mutability mutability
	// when, if set, says whether the constraint holds in this update.
	when condition
	// allows, if set, accepts some new values of a frozen field.
	allows func(stored, value *doc.Value) bool
}

// entry is a constraint with its path. A key that ends in * stands for all that begin like it, and for the items of a list.
type entry struct {
	path []string
	constraint
}

// fields takes paths with spaces between their keys.
func fields(m mutability, parent string, paths ...string) []entry {
	all := make([]entry, len(paths))
	for i, path := range paths {
		all[i] = entry{strings.Fields(parent + " " + path), constraint{mutability: m}}
	}
	return all
}

// only returns fields that are frozen but for some changes.
func only(allows func(stored, value *doc.Value) bool, parent string, paths ...string) []entry {
	all := fields(frozen, parent, paths...)
	for i := range all {
		all[i].allows = allows
	}
	return all
}

func when(holds condition, all []entry) []entry {
	for i := range all {
		all[i].when = holds
	}
	return all
}

// fieldTree holds the constraints on a field and those below it. A nil *fieldTree has none.
type fieldTree struct {
	key         string
	constraints []constraint
	children    []*fieldTree
}

func newFieldTree(entries []entry) *fieldTree {
	root := &fieldTree{}
	for _, e := range entries {
		node := root
		for _, key := range e.path {
			at := slices.IndexFunc(node.children, func(child *fieldTree) bool { return child.key == key })
			if at < 0 {
				at = len(node.children)
				node.children = append(node.children, &fieldTree{key: key})
			}
			node = node.children[at]
		}
		node.constraints = append(node.constraints, e.constraint)
	}
	return root
}

// constraintFor returns the last constraint on the field itself that holds, or nil. Without an object, all hold.
func (f *fieldTree) constraintFor(object, stored *doc.Value) *constraint {
	if f == nil {
		return nil
	}
	for i, c := range slices.Backward(f.constraints) {
		if c.when == nil || object == nil || c.when(object, stored) {
			return &f.constraints[i]
		}
	}
	return nil
}

// restricts reports whether a constraint holds that is not free, on the field or below it.
func (f *fieldTree) restricts(object, stored *doc.Value) bool {
	c := f.constraintFor(object, stored)
	return c != nil && c.mutability != free || f.restrictsBelow(object, stored)
}

func (f *fieldTree) restrictsBelow(object, stored *doc.Value) bool {
	return f != nil && slices.ContainsFunc(f.children, func(child *fieldTree) bool { return child.restricts(object, stored) })
}

func (f *fieldTree) child(key string) *fieldTree {
	if f == nil {
		return nil
	}
	for _, child := range f.children {
		if prefix, isPattern := strings.CutSuffix(child.key, "*"); key == child.key || isPattern && strings.HasPrefix(key, prefix) {
			return child
		}
	}
	return nil
}

var builtInTrees = sync.OnceValue(func() map[runtimeschema.GroupKind]*fieldTree {
	trees := map[runtimeschema.GroupKind]*fieldTree{{}: newFieldTree(everyKind)}
	for kind, entries := range byKind {
		trees[runtimeschema.ParseGroupKind(kind)] = newFieldTree(slices.Concat(everyKind, entries))
	}
	return trees
})

func keepsPresence(stored, value *doc.Value) bool { return stored.IsSet() == value.IsSet() }

func fieldTreeOf(kind runtimeschema.GroupKind, definition *schema.Definition) *fieldTree {
	if definition.Frozen == nil {
		return cmp.Or(builtInTrees()[kind], builtInTrees()[runtimeschema.GroupKind{}])
	}
	// The strictest constraint on a field comes last.
	var presence, conditional, onceSet, always []entry
	for _, field := range definition.Frozen {
		switch {
		case field.OnlyPresence:
			presence = append(presence, entry{field.Path, constraint{mutability: frozen, allows: keepsPresence}})
		case field.Conditional:
			conditional = append(conditional, entry{field.Path, constraint{mutability: requestOnly}})
		case field.OnceSet:
			onceSet = append(onceSet, entry{field.Path, constraint{mutability: frozen, allows: setOrRemoved}})
		default:
			always = append(always, entry{field.Path, constraint{mutability: frozen}})
		}
	}
	// A field that can neither change once it is set, nor be set or removed, is frozen outright.
	for _, e := range onceSet {
		if slices.ContainsFunc(presence, func(other entry) bool { return slices.Equal(other.path, e.path) }) {
			always = append(always, entry{e.path, constraint{mutability: frozen}})
		}
	}
	return newFieldTree(slices.Concat(everyKind, presence, conditional, onceSet, always))
}

// Frozen reports whether a change at path may touch a field of a kind that an update cannot take back. object decides the
// fields that are frozen only in some objects. Without one, they all count.
func Frozen(kind runtimeschema.GroupKind, definition *schema.Definition, object *doc.Value, path []string) bool {
	node, inherited := fieldTreeOf(kind, definition), free
	for _, key := range path {
		node = node.child(key)
		if c := node.constraintFor(object, object); c != nil {
			inherited = c.mutability
		}
	}
	return inherited != free || node.restrictsBelow(object, object)
}
