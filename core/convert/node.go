package convert

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// node is a field of a source object. Its methods refuse the policy, by a panic with a *Refusal, if the field is not as
// they expect. Every map that a converter reads goes through only, so that no unknown field is passed over.
type node struct {
	value *doc.Value
	// object is the source object, and path the way from there.
	object *doc.Value
	path   string
}

func rootOf(object *doc.Value) node { return node{value: object, object: object} }

func (n node) refuse(format string, args ...any) {
	panic(&Refusal{Object: n.object, Field: n.path, Reason: fmt.Sprintf(format, args...)})
}

// isSet is false for a field that is missing or null.
func (n node) isSet() bool { return n.value.IsSet() }

// isEmpty is also true of "", [] and {}.
func (n node) isEmpty() bool {
	return !n.isSet() || n.value.Len() == 0 && n.value.Text() == "" && (n.value.IsContainer() || n.value.Kind() == doc.String)
}

func (n node) expect(kind doc.Kind) {
	if n.isSet() && n.value.Kind() != kind {
		n.refuse("must be %s, not %s", kind, n.value.Kind())
	}
}

func (n node) get(keys ...string) node {
	for _, key := range keys {
		n.expect(doc.Object)
		n.value, n.path = n.value.Get(key), strings.TrimPrefix(n.path+"."+key, ".")
	}
	return n
}

// only refuses any field but those named, which are separated by spaces.
func (n node) only(names string) node {
	known := strings.Fields(names)
	for _, key := range n.keys() {
		if slices.Contains(known, key) || !n.get(key).isSet() {
			continue
		}
		if nearest := schema.Nearest(key, known); nearest != "" {
			n.get(key).refuse("the field is not known; did you mean %q?", nearest)
		}
		n.get(key).refuse("the field is not converted")
	}
	return n
}

// without refuses a field that has a value.
func (n node) without(key, reason string) {
	if field := n.get(key); !field.isEmpty() {
		field.refuse("%s", reason)
	}
}

func (n node) required() node {
	if n.isEmpty() {
		n.refuse("the field is required")
	}
	return n
}

func (n node) keys() []string {
	n.expect(doc.Object)
	return mapped(n.value.Members(), func(m doc.Member) string { return m.Key })
}

func (n node) items() (items []node) {
	n.expect(doc.List)
	for i, m := range n.value.Members() {
		items = append(items, node{m.Value, n.object, fmt.Sprintf("%s[%d]", n.path, i)})
	}
	return items
}

func (n node) text() string {
	n.expect(doc.String)
	return n.value.Text()
}

func (n node) texts() []string { return mapped(n.items(), node.text) }

// choice returns one of the allowed values, whatever its case in the source, or "" if there is none.
func (n node) choice(allowed ...string) string {
	text := n.text()
	at := slices.IndexFunc(allowed, func(value string) bool { return strings.EqualFold(value, text) })
	if text == "" {
		return ""
	}
	if at < 0 {
		n.refuse("%q is not converted; the values that are: %s", text, strings.Join(allowed, ", "))
	}
	return allowed[at]
}

// choices is choice for each item of a list.
func (n node) choices(allowed ...string) []string {
	return mapped(n.items(), func(item node) string { return item.required().choice(allowed...) })
}

func (n node) flag(otherwise bool) bool {
	n.expect(doc.Bool)
	return n.value.IsTrue() || otherwise && !n.isSet()
}

// oneOf returns the one of some fields that is set.
func (n node) oneOf(keys ...string) string {
	set := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !n.get(key).isSet() })
	if len(set) != 1 {
		n.refuse("must have exactly one of %s", strings.Join(keys, ", "))
	}
	return set[0]
}

// withValue returns a node for a value that is written within this one, as YAML in a string is.
func (n node) withValue(v *doc.Value) node {
	n.value = v
	return n
}

func (n node) name() string      { return rootOf(n.object).get("metadata", "name").required().text() }
func (n node) namespace() string { return rootOf(n.object).get("metadata", "namespace").text() }
func (n node) kind() string      { return n.object.Get("kind").Text() }

func (n node) annotation(key string) string {
	return n.object.Get("metadata", "annotations", key).Text()
}
