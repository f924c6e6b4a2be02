package complete

import (
	"cmp"
	"maps"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/redact"
)

const (
	// anyItem is the key for every member of a list or map.
	anyItem = "*"
	// maxLabel is the longest key that a label or annotation can have. maxDetail keeps a value beside its key.
	maxLabel, maxDetail = 317, 40
)

// node is where a path leads. The zero node is a place of which nothing is known.
type node struct {
	// values holds what the object has there.
	values []*doc.Value
	typ    *schema.Type
	// named holds the members that are in neither, such as the synthetic references.
	named map[string]node
}

func nodeOf(v *doc.Value, t *schema.Type) node {
	if v == nil {
		return node{typ: t}
	}
	return node{values: []*doc.Value{v}, typ: t}
}

func (n node) isList() bool {
	_, hasItems := n.named[anyItem]
	return hasItems || n.typ.Form() == schema.List || len(n.values) > 0 && n.values[0].Kind() == doc.List
}

// child takes any key of a list for all its items.
func (n node) child(key string) node {
	if n.isList() {
		key = anyItem
	}
	if child, found := n.named[key]; found {
		return child
	}
	child := node{typ: n.typ.Child(key)}
	for _, v := range n.values {
		for _, m := range v.Members() {
			if key == anyItem || key == m.Key {
				child.values = append(child.values, m.Value)
			}
		}
	}
	return child
}

func (n node) follow(keys []string) node {
	for _, key := range keys {
		n = n.child(key)
	}
	return n
}

// keyOptions lists the members of a map. spell returns how a key is written, or "" if it cannot be.
func (n node) keyOptions(spell func(key string) string) (options []Option) {
	if n.isList() {
		return nil
	}
	seen := map[string]bool{}
	add := func(key, detail string, likely bool) {
		if !seen[key] && len(key) <= maxLabel && len(options) < maxOptions && spell(key) != "" {
			seen[key] = true
			options = append(options, Option{Label: key, Insert: spell(key), Detail: detail, Likely: likely})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.named)) {
		add(key, "", true)
	}
	for _, v := range n.values {
		for _, m := range v.Members() {
			add(m.Key, cmp.Or(redact.Line(m.Value.Text(), maxDetail), m.Value.Kind().String()), true)
		}
	}
	for _, key := range n.typ.Fields() {
		add(key, "not set", false)
	}
	return options
}

// valueOptions lists the plain words among the values.
func (n node) valueOptions() (options []Option) {
	for _, v := range n.values[:min(len(n.values), maxOptions)] {
		option := Option{Label: v.Text(), Insert: v.Text(), Detail: "in the object"}
		if v.Kind() == doc.String && plainText.MatchString(v.Text()) && !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	return options
}
