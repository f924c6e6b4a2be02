package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// This file has JMESPath's projections, and the lists and maps that it builds.

// project applies right to each item of a list that passes the filter, if there is one, and leaves out null.
func (t translator) project(list value, right parsing.ASTNode, filter *parsing.ASTNode) value {
	if list.kind != doc.List && list.kind != doc.Absent {
		return constant(nil)
	}
	inside, name := t.bind(list)
	item := list.itemAt(cel.Name(name))
	item.selects = list.eachItem()
	keep := cel.True
	if filter != nil {
		keep = t.concrete(inside.translate(*filter, item)).truthy()
	}
	result := inside.translate(right, item)
	isItem := right.NodeType == parsing.ASTIdentity || right.NodeType == parsing.ASTCurrentNode
	if !isItem {
		t.concrete(result)
	}
	over := func(source cel.Expr) cel.Expr {
		switch keep := cel.And(keep, result.present()); {
		case isItem && keep.Is(cel.True):
			return source
		case isItem:
			return source.Macro("filter", name, keep)
		case keep.Is(cel.True):
			return source.Macro("map", name, result.get)
		default:
			return source.Macro("map", name, keep, result.get)
		}
	}
	v := value{get: over(list.get), guard: list.present(), orEmpty: over(list.list()), kind: doc.List, plain: result.plain, key: result.key}
	v.item, v.fromLookup = result.at, list.fromLookup
	if isItem {
		v.item, v.key, v.virtual = list.itemAt, list.key, list.virtual
		v.indexed = filter == nil && (list.indexed || list.selects != "")
	}
	if isItem && filter == nil {
		v.keysOf = list.keysOf
	}
	if filter == nil && result.selects != "" {
		v.each = result.selects
	}
	return v
}

func (t translator) valuesOf(m value) value {
	if m.values != nil {
		return m.values()
	}
	if t.concrete(m).kind != doc.Object && m.kind != doc.Absent {
		return constant(nil)
	}
	_, name := t.bind(value{key: "keys"})
	return value{get: m.get.Macro("map", name, m.get.Index(cel.Name(name))), guard: m.present(), kind: doc.List, item: m.itemAt}
}

// flatten is always followed by a projection, which leaves out null.
func (t translator) flatten(list value) value {
	item := list.itemAt(cel.Name("x"))
	switch {
	case list.kind != doc.List && list.kind != doc.Absent:
		return constant(nil)
	case list.constant == nil && list.elements != nil && item.kind == doc.List:
		return t.concatenated(list.elements)
	case item.kind != doc.List && (item.kind != doc.Absent || item.scalar || item.virtual):
		return list
	}
	v := value{get: list.get.Method("flatten"), guard: list.present(), orEmpty: list.list().Method("flatten"), kind: doc.List}
	switch {
	case item.kind == doc.List:
		v.item, v.plain, v.key = item.itemAt, item.plain, item.key
		if list.each != "" {
			v.each = list.each + "[*]"
		}
	case list.selects != "":
		return list // no API has a list of lists in a field
	case list.elements != nil:
		// The elements may be null, and their types may differ.
		v.get = cel.Call("dyn", list.get).Method("flatten").Macro("filter", "x", cel.Compare(cel.Name("x"), "!=", cel.Null))
		v.orEmpty = v.get
	}
	return v
}

// concatenated joins lists that may be missing.
func (t translator) concatenated(lists []value) value {
	var terms []cel.Expr
	var keys []string
	parent := ""
	for i, list := range lists {
		terms, keys = append(terms, list.list()), append(keys, list.key)
		if above := strings.TrimSuffix(list.selects, "."+list.key); i == 0 || above == parent {
			parent = above
		} else {
			parent = ""
		}
	}
	v := value{get: cel.Sum(terms...), kind: doc.List, key: lists[0].key, item: lists[0].itemAt}
	if slices.ContainsFunc(lists, func(list value) bool { return !slices.Equal(list.types, lists[0].types) }) && !areContainerLists(keys) {
		v.item = nil
	}
	switch {
	case parent == "" || len(distinct(keys)) < len(keys):
	case len(keys) == len(eval.ContainerLists) && areContainerLists(keys) && parent == t.podSpecSelect():
		v.get, v.each = cel.Name("refs.containers"), "$.syntheticRefs.containers[*]"
	default:
		v.each = parent + `["` + strings.Join(keys, `", "`) + `"][*]`
	}
	return v
}

func areContainerLists(keys []string) bool {
	return every(keys, func(key string) bool { return slices.Contains(eval.ContainerLists[:], key) })
}

func (t translator) multiSelect(n parsing.ASTNode, current value) value {
	var keys []cel.Expr
	var elements []value
	for _, child := range n.Children {
		if n.NodeType == parsing.ASTMultiSelectHash {
			keys, child = append(keys, t.withInner(fmt.Sprint(child.Value)).get), child.Children[0]
		}
		elements = append(elements, t.concrete(t.translate(child, current)))
	}
	if keys != nil {
		return value{get: cel.Map(keys, mapped(elements, value.orNull)), guard: current.present(), kind: doc.Object}
	}
	return listOf(elements, current.present())
}

func listOf(elements []value, guard cel.Expr) value {
	plain := every(elements, func(e value) bool { return e.plain })
	return value{get: cel.List(mapped(elements, value.orNull)...), guard: guard, kind: doc.List, elements: elements, plain: plain}
}
