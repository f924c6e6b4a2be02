package convert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// value is CEL for a JSON value that may be missing or null, with what is known of it. That knowledge lets the CEL be short:
// no test for a field that is always there, and no second case for a type that it cannot have.
type value struct {
	// get gives the value if it is present. Otherwise it fails or, if nullable is set, gives null.
	get      cel.Expr
	nullable bool
	// guard, if set, must hold for anything else here to be evaluated.
	guard cel.Expr
	// optional is set for a path that may be missing, as in a.?b, and has tests for it.
	optional, has cel.Expr
	// orEmpty and truth, if set, are shorter ways to write what the methods list and truthy return.
	orEmpty, truth cel.Expr

	constant *doc.Value
	// kind is doc.Absent if it is not known. scalar may be set all the same.
	kind   doc.Kind
	scalar bool
	// types holds its type in each of the rule's kinds.
	types []*schema.Type
	// plain says that it, or each of its items, holds no * or ?, and nonEmpty that it is no empty string.
	plain, nonEmpty bool
	// key is the last on its path.
	key string
	// mustExist says that it is a path of keys, which Kyverno does not allow to be missing.
	mustExist bool
	// fromLookup says that it is part of another object.
	fromLookup bool

	// item, if set, returns an item of the list, and elements holds those of a list that is written out.
	item     func(get cel.Expr) value
	elements []value
	// keysOf is the map of which it is the list of keys.
	keysOf cel.Expr
	// member, if set, gives the members that are not simply fields. With virtual, there are no others, and no whole.
	member  func(key value) (value, bool)
	values  func() value
	virtual bool
	// fallback is the constant b of a || b. Where all that is empty acts as that does, simpler will do.
	fallback *doc.Value
	simpler  *value

	// selects is a select for it, and each one for its items. indexed says that each captures their indices.
	selects, each string
	indexed       bool
	// pipeline gives it in a template action, and template is a whole template that prints it.
	pipeline, template string
}

func constant(v *doc.Value) value {
	v = cmp.Or(v, doc.NewNull())
	c := value{get: cel.Literal(v), constant: v, kind: v.Kind(), nullable: !v.IsSet(), plain: true, nonEmpty: v.Text() != ""}
	eachText(v, func(text string) { c.plain = c.plain && !hasWildcard(text) })
	if v.Kind() == doc.String {
		c.template = escapeTemplate(v.Text())
	}
	if v.Kind() == doc.List {
		c.elements = []value{}
		for _, m := range v.Members() {
			c.elements = append(c.elements, constant(m.Value))
		}
	}
	return c
}

func constantText(text string) value { return constant(doc.NewString(text)) }

func typed(get cel.Expr, kind doc.Kind) value {
	return value{get: get, kind: kind, plain: kind == doc.Bool || kind == doc.Number}
}

var kindOfForm = map[schema.Form]doc.Kind{
	schema.Struct: doc.Object, schema.Map: doc.Object, schema.List: doc.List, schema.Bool: doc.Bool,
	schema.String: doc.String, schema.Bytes: doc.String, schema.Time: doc.String,
	schema.Int32: doc.Number, schema.Int64: doc.Number, schema.Float: doc.Number,
}

func (v value) withTypes(types []*schema.Type) value {
	v.types, v.scalar = distinct(types), len(types) > 0
	for i, t := range v.types {
		if kind := kindOfForm[t.Form()]; i == 0 || v.kind == kind {
			v.kind = kind
		} else {
			v.kind = doc.Absent
		}
		v.scalar = v.scalar && !slices.Contains([]schema.Form{schema.Unknown, schema.Struct, schema.Map, schema.List}, t.Form())
	}
	v.plain = v.plain || v.kind == doc.Bool || v.kind == doc.Number
	return v
}

// memberTypes leaves out the kinds that have no such field.
func (v value) memberTypes(key string) (types []*schema.Type) {
	for _, t := range v.types {
		if child := t.Child(key); child != nil || t.Form() != schema.Struct {
			types = append(types, child)
		}
	}
	return types
}

func (v value) isScalar() bool {
	return v.scalar || v.kind == doc.String || v.kind == doc.Number || v.kind == doc.Bool
}

func (v value) guarded() cel.Expr {
	if v.guard.IsZero() {
		return cel.True
	}
	return v.guard
}

// present tests whether there is a value.
func (v value) present() cel.Expr {
	switch {
	case v.constant != nil:
		return cel.Bool(v.constant.IsSet())
	case v.nullable:
		return cel.And(v.guarded(), cel.Compare(v.get, "!=", cel.Null))
	case v.optional.IsZero():
		return v.guarded()
	}
	return cel.And(v.guarded(), v.has)
}

// or returns the value, or else another.
func (v value) or(other cel.Expr) cel.Expr {
	switch present := v.present(); {
	case present.Is(cel.True), v.nullable && other.Is(cel.Null) && v.guarded().Is(cel.True):
		return v.get
	case v.guarded().Is(cel.True) && !v.optional.IsZero():
		if other.Is(cel.Null) && strings.Contains(v.optional.String(), "(") {
			other = cel.Call("dyn", other) // the result of a function may have a type
		}
		return v.optional.Method("orValue", other)
	case other.Is(cel.Null) && !strings.HasPrefix(v.get.String(), "dyn("):
		return cel.If(present, cel.Call("dyn", v.get), other)
	default:
		return cel.If(present, v.get, other)
	}
}

func (v value) code() cel.Expr { return v.get }

func (v value) orNull() cel.Expr { return v.or(cel.Null) }

// list returns the value, or else an empty list.
func (v value) list() cel.Expr {
	if !v.orEmpty.IsZero() {
		return v.orEmpty
	}
	return v.orIfNull(cel.List())
}

// orIfNull returns the value, or else an empty one. The field of a custom resource can also be null.
func (v value) orIfNull(empty cel.Expr) cel.Expr {
	if v.isUntypedField() {
		return cel.Call("firstNonEmpty", v.optional, empty)
	}
	return v.or(empty)
}

func (v value) isUntypedField() bool {
	return v.kind == doc.Absent && !v.scalar && !v.optional.IsZero() && v.guarded().Is(cel.True)
}

// assumed returns the value for where it is known to be present, or where it is an error if not.
func (v value) assumed() value {
	none := cel.Expr{}
	v.guard, v.optional, v.has, v.orEmpty, v.nullable = none, none, none, none, v.constant != nil && v.nullable
	return v
}

// at returns a value of the same type that other CEL gives.
func (v value) at(get cel.Expr) value {
	return value{
		get: get, kind: v.kind, scalar: v.scalar, types: v.types, plain: v.plain, key: v.key, fromLookup: v.fromLookup, item: v.item,
	}
}

// alwaysHas reports whether no valid object lacks a field, even as a file.
func (v value) alwaysHas(key string) bool {
	if v.key == "" && len(v.types) > 0 && slices.Contains([]string{"apiVersion", "kind", "metadata"}, key) {
		return true
	}
	mayLack := func(t *schema.Type) bool {
		if key == "spec" {
			isOptional := t == schema.Of("v1", "Namespace") || t == schema.Of("v1", "Node")
			return t.Form() != schema.Struct || t.Child(key) == nil || isOptional
		}
		return !t.Requires(key) || !slices.Contains([]string{"containers", "name", "template", "jobTemplate"}, key)
	}
	return len(v.types) > 0 && !slices.ContainsFunc(v.types, mayLack)
}

// pathSoFar is what a further key or index is added to.
func (v value) pathSoFar() cel.Expr {
	if v.optional.IsZero() {
		return v.get
	}
	return v.optional
}

// field follows a key. Like JMESPath, it gives nothing where there is no map.
func (v value) field(key string) value {
	if v.member != nil {
		if m, special := v.member(constantText(key)); special {
			return m
		}
	}
	if v.constant != nil {
		return constant(v.constant.Get(key))
	}
	f := value{get: v.get.Field(key), guard: v.guard, key: key, mustExist: v.mustExist, fromLookup: v.fromLookup}
	f.plain = v.key == "labels" || slices.Contains([]string{"name", "namespace", "kind", "apiVersion"}, key) && v.key != "data"
	from := v.pathSoFar()
	certain := v.optional.IsZero() && !v.nullable
	switch {
	case certain && v.alwaysHas(key):
		f.nonEmpty = true
	case cel.IsField(key):
		f.optional, f.has = from.OptionalField(key), cel.Call("has", from.Field(key))
	default:
		f.optional = from.OptionalField(key)
		f.has = f.optional.Method("hasValue")
	}
	f = f.withTypes(v.memberTypes(key))
	// The API server writes null for a list that is empty and has no omitempty, such as the rules of a role.
	isAlwaysWritten := slices.ContainsFunc(v.types, func(t *schema.Type) bool { return t.Requires(key) })
	if f.kind == doc.List && key != "containers" && isAlwaysWritten {
		if v.guarded().Is(cel.True) {
			f.orEmpty = cel.Call("firstNonEmpty", f.optional, cel.List())
		}
		f.guard, f.optional = cel.And(v.guarded(), cel.Compare(f.optional.Method("orValue", cel.Null), "!=", cel.Null)), cel.Expr{}
	}
	if v.selects != "" {
		f.selects = selectKey(v.selects, key)
	}
	if v.pipeline != "" && cel.IsField(key) {
		f.pipeline = v.pipeline + "." + key
	} else if v.pipeline != "" {
		f.pipeline = "(index " + v.pipeline + " " + strconv.Quote(key) + ")"
	}
	return f
}

// index follows a key or an index that CEL gives.
func (v value) index(key cel.Expr) value {
	m := v.itemAt(v.get.Index(key))
	m.guard, m.optional, m.mustExist = v.guard, v.pathSoFar().OptionalIndex(key), v.mustExist
	m.has = m.optional.Method("hasValue")
	return m
}

// itemAt returns an item of a list, or a value of a map, that CEL gives.
func (v value) itemAt(get cel.Expr) value {
	if v.item != nil {
		return v.item(get)
	}
	m := value{get: get, key: "*", fromLookup: v.fromLookup, plain: v.kind == doc.List && v.plain || v.key == "labels"}
	for i, e := range v.elements {
		if i == 0 || m.kind == e.kind {
			m.kind = e.kind
		} else {
			m.kind = doc.Absent
			break
		}
	}
	if v.elements != nil {
		return m
	}
	return m.withTypes(v.memberTypes(""))
}

// eachItem returns a select for the items of a list, or "".
func (v value) eachItem() string {
	if v.each == "" && v.selects != "" {
		return v.selects + "[*]"
	}
	return v.each
}

// emptyValues holds what is false to JMESPath, besides null.
var emptyValues = map[doc.Kind]*doc.Value{
	doc.Bool: doc.NewBool(false), doc.String: doc.NewString(""), doc.List: doc.NewList(), doc.Object: doc.NewObject(),
}

// truthy tests whether JMESPath takes the value for true.
func (v value) truthy() cel.Expr {
	switch empty := cel.Literal(emptyValues[v.kind]); {
	case !v.truth.IsZero():
		return v.truth
	case v.constant != nil:
		return cel.Bool(v.constant.IsSet() && !doc.Equal(v.constant, emptyValues[v.kind]))
	case v.kind == doc.Number || v.nonEmpty:
		return v.present()
	case v.kind == doc.Bool && v.optional.IsZero():
		return cel.And(v.present(), v.get)
	case v.kind == doc.Bool:
		return v.or(cel.False)
	case v.kind == doc.List:
		return cel.Compare(v.list(), "!=", empty)
	case v.kind != doc.Absent:
		return cel.Compare(v.or(empty), "!=", empty)
	}
	return cel.Not(cel.Compare(v.orNull(), "in", cel.Name(`[null, false, "", [], {}]`)))
}

// asText returns the value as Kyverno puts it into a string.
func (v value) asText() cel.Expr {
	if v.kind == doc.String && v.present().Is(cel.True) {
		return v.get
	}
	return cel.Call("toText", v.orNull())
}

// asTemplate returns a template that prints a scalar, or "".
func (v value) asTemplate() string {
	switch {
	case v.template != "" || v.pipeline == "":
		return v.template
	case v.pipeline[0] == '(' && v.pipeline[len(v.pipeline)-1] == ')':
		return "{{ " + v.pipeline[1:len(v.pipeline)-1] + " }}"
	}
	return "{{ " + v.pipeline + " }}"
}
