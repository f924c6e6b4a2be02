// Package doc holds JSON documents as immutable trees that keep key order and exact numbers.
//
// A nil *Value is an absent value, and every reader accepts it. Changes go through a Draft, which
// copies only the containers it touches, so Diff finds them without visiting the rest.
package doc

import "slices"

// Kind is the JSON type of a value.
type Kind uint8

// The kinds of value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	List
	Object

	// deferred is JSON text that is parsed when it is first read.
	deferred
)

// String names the kind for error messages.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "a list", "a map"}[k]
}

// maxUnindexedKeys is the number of keys above which an object is indexed, so that work on each key
// of a large map stays linear.
const maxUnindexedKeys = 32

// Value is a JSON value.
type Value struct {
	kind    Kind
	printed bool
	text    string
	members []Member
	extra   *extra
}

// extra holds what few values need.
type extra struct {
	index    map[string]int
	spelling string
	owner    *Draft
	// longest is set for an object whose members and index later drafts of its series may append to.
	longest *longestVersion
	// shared says that an earlier version of the object reads the same members.
	shared bool
	// hasGaps says that members were dropped since the Draft was last settled.
	hasGaps bool
	items   itemIDs
}

// Member is an entry of an object, or, with an empty key, an item of a list.
type Member struct {
	Key   string
	Value *Value
}

var (
	null    = &Value{kind: Null}
	yes, no = &Value{kind: Bool, text: "true"}, &Value{kind: Bool, text: "false"}
)

// NewNull returns null.
func NewNull() *Value { return null }

// NewBool returns true or false.
func NewBool(b bool) *Value {
	if b {
		return yes
	}
	return no
}

// NewString returns a string.
func NewString(s string) *Value { return &Value{kind: String, text: s} }

// NewList returns a list of the items that are not absent.
func NewList(items ...*Value) *Value {
	members := make([]Member, 0, len(items))
	for _, item := range items {
		if item != nil {
			members = append(members, Member{Value: item})
		}
	}
	return ListOf(members)
}

// Strings returns a list of strings.
func Strings(texts ...string) *Value {
	items := make([]Member, len(texts))
	for i, text := range texts {
		items[i].Value = NewString(text)
	}
	return ListOf(items)
}

// ListOf returns a list that owns items.
func ListOf(items []Member) *Value { return &Value{kind: List, members: items} }

// Container returns a list or an object that owns members.
func Container(kind Kind, members []Member) *Value {
	if kind == List {
		return ListOf(members)
	}
	return NewObject(members...)
}

// NewObject returns an object of the members that are not absent. Of equal keys the last value
// counts, at the place of the first.
func NewObject(members ...Member) *Value {
	v := &Value{kind: Object, members: make([]Member, 0, len(members))}
	for _, m := range members {
		if m.Value != nil {
			v.set(m.Key, m.Value)
		}
	}
	return v
}

// Kind returns the JSON type of v.
func (v *Value) Kind() Kind {
	if v == nil {
		return Absent
	}
	if v.kind == deferred {
		v.expand()
	}
	return v.kind
}

// IsContainer reports whether v is a list or an object.
func (v *Value) IsContainer() bool {
	if v != nil && v.kind == deferred {
		return v.text[0] == '{' || v.text[0] == '['
	}
	return v.Kind() >= List
}

// IsSet reports whether v is neither absent nor null.
func (v *Value) IsSet() bool { return v.Kind() > Null }

// IsTrue reports whether v is the boolean true.
func (v *Value) IsTrue() bool { return v.Kind() == Bool && v.text == "true" }

// Text returns the content of a string or the literal of a number or boolean, and otherwise "".
func (v *Value) Text() string {
	if v.Kind() == Absent {
		return ""
	}
	return v.text
}

// Spelled returns the scalar v, remembering the unquoted text that it was read from.
func (v *Value) Spelled(spelling string) *Value {
	return &Value{kind: v.kind, text: v.text, extra: &extra{spelling: spelling}}
}

// Spelling returns a scalar as its author wrote it: "1.10" for the number 1.1.
func (v *Value) Spelling() string {
	if v != nil && v.extra != nil {
		return v.extra.spelling
	}
	return v.Text()
}

// AsPrinted returns the scalar v, marked as text that a template printed.
func (v *Value) AsPrinted() *Value {
	c := *v
	c.printed = true
	return &c
}

// Printed reports whether a template printed v, rather than an author wrote it.
func (v *Value) Printed() bool { return v != nil && v.printed }

// Members returns the entries of an object or the items of a list. The caller must not change them.
func (v *Value) Members() []Member {
	if v.Kind() == Absent {
		return nil
	}
	return v.members
}

// Len returns the number of members.
func (v *Value) Len() int { return len(v.Members()) }

// At returns the value of member i, or nil if there is none.
func (v *Value) At(i int) *Value {
	if members := v.Members(); i >= 0 && i < len(members) {
		return members[i].Value
	}
	return nil
}

// Find returns the position of key in an object, or -1.
func (v *Value) Find(key string) int {
	if v.Kind() != Object {
		return -1
	}
	if v.extra != nil && v.extra.index != nil {
		if i, ok := v.extra.index[key]; ok && i < len(v.members) {
			return i
		}
		return -1
	}
	for i := range v.members {
		if v.members[i].Key == key {
			return i
		}
	}
	return -1
}

// Get follows keys through nested objects.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		v = v.At(v.Find(key))
	}
	return v
}

// With returns a copy of the object v in which key is child, or is missing if child is absent.
func (v *Value) With(key string, child *Value) *Value {
	if child == nil {
		return v.Without(key)
	}
	c := &Value{kind: Object}
	if v.Kind() == Object {
		c.members = append(make([]Member, 0, len(v.members)+1), v.members...)
		c.reindex()
	}
	c.set(key, child)
	return c
}

// WithPath is With for nested objects. It creates those that are missing, unless child is absent.
func (v *Value) WithPath(keys []string, child *Value) *Value {
	if len(keys) == 0 {
		return child
	}
	current := v.Get(keys[0])
	if changed := current.WithPath(keys[1:], child); changed != current {
		return v.With(keys[0], changed)
	}
	return v
}

// Without returns v if it lacks key, and otherwise a copy that does.
func (v *Value) Without(key string) *Value {
	i := v.Find(key)
	if i < 0 {
		return v
	}
	c := &Value{kind: Object, members: slices.Concat(v.members[:i], v.members[i+1:])}
	c.reindex()
	return c
}

func (v *Value) set(key string, child *Value) {
	if i := v.Find(key); i >= 0 {
		v.members[i].Value = child
		return
	}
	v.members = append(v.members, Member{key, child})
	if v.extra != nil && v.extra.index != nil {
		v.extra.index[key] = len(v.members) - 1
	} else {
		v.reindex()
	}
}

func (v *Value) reindex() {
	if len(v.members) <= maxUnindexedKeys {
		if v.extra != nil {
			v.extra.index = nil
		}
		return
	}
	if v.extra == nil {
		v.extra = &extra{}
	}
	v.extra.index = make(map[string]int, len(v.members))
	for i, m := range v.members {
		v.extra.index[m.Key] = i
	}
}

// Count returns the number of values below v.
func (v *Value) Count() int {
	count := v.Len()
	for _, m := range v.Members() {
		count += m.Value.Count()
	}
	return count
}

// HasKeyBelow reports whether v or any object in it has a key, and how many values it has passed to find out.
func (v *Value) HasKeyBelow(key string) (found bool, visited int) {
	members := v.Members()
	for i := range members {
		m := &members[i]
		if m.Key == key {
			return true, visited + i
		}
		if m.Value.IsContainer() {
			found, below := m.Value.HasKeyBelow(key)
			visited += below
			if found {
				return true, visited + i
			}
		}
	}
	return false, visited + len(members)
}
