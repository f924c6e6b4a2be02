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

// mutability says who may change a field in an update. The zero value is that of the field's parent.
type mutability uint8

const (
	free mutability = iota + 1
	// requestOnly is for a field that may change in some cases, or whose change restarts a container. A rule may patch a new
	// value of it, and may not be the one to change it.
	requestOnly
	frozen
)

// constraint is what holds for one field and all below it.
type constraint struct {
	mutability mutability
	// when, if set, says whether the constraint holds in this update.
	when func(requested, stored *doc.Value) bool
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

func only(allows func(stored, value *doc.Value) bool, path string) []entry {
	return []entry{{strings.Fields(path), constraint{mutability: frozen, allows: allows}}}
}

func when(condition func(requested, stored *doc.Value) bool, all []entry) []entry {
	for i := range all {
		all[i].when = condition
	}
	return all
}

// fieldTree holds the constraints on a field and those below it. A nil *fieldTree has none.
type fieldTree struct {
	constraint
	key      string
	children []*fieldTree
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
		if node.mutability == 0 || node.allows != nil {
			node.constraint = e.constraint
		}
	}
	return root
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

func fieldTreeOf(kind runtimeschema.GroupKind, definition *schema.Definition) *fieldTree {
	if definition.Frozen == nil {
		return cmp.Or(builtInTrees()[kind], builtInTrees()[runtimeschema.GroupKind{}])
	}
	entries := slices.Clone(everyKind)
	for _, field := range definition.Frozen {
		e := entry{field.Path, constraint{mutability: frozen}}
		if field.OnceSet {
			e.allows = setOrRemoved
		}
		entries = append(entries, e)
	}
	return newFieldTree(entries)
}

// Frozen reports whether a change at path may touch a field of a kind that an update cannot take back. object decides the
// fields that are frozen only in some objects. Without one, they all count.
func Frozen(kind runtimeschema.GroupKind, definition *schema.Definition, object *doc.Value, path []string) bool {
	holds := func(f *fieldTree) bool {
		return f != nil && f.mutability != 0 && (f.when == nil || object == nil || f.when(object, object))
	}
	var anyBelow func(f *fieldTree) bool
	anyBelow = func(f *fieldTree) bool {
		return f != nil && (holds(f) && f.mutability != free || slices.ContainsFunc(f.children, anyBelow))
	}
	node, inherited := fieldTreeOf(kind, definition), free
	for _, key := range path {
		if holds(node) {
			inherited = node.mutability
		}
		node = node.child(key)
	}
	return anyBelow(node) || inherited != free && !holds(node)
}
