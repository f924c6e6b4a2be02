package convert

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// maxExpression is the limit of CEL in a rule. It also ends a translation that doubles at each level.
const maxExpression = 10_000

// translator turns the JMESPath of one Kyverno rule into CEL. It is passed by value, so that a nested part can add names.
type translator struct {
	*conversion
	// d gets the variables and lookups.
	d *draft
	// at is the field that is being translated.
	at node
	// names holds the context entries and the elements of foreach.
	names map[string]func() value
	// bound holds the variables of the macros around the expression.
	bound []string
	// inner holds the {{ }} within the expression.
	inner []value
	// nullOnDelete is for the fields in which Kyverno does not show the stored object as request.object.
	nullOnDelete bool
	// inMessage lets a workload be called by its own name, which its pod template lacks.
	inMessage bool
}

func (t translator) in(n node) translator {
	t.at = n
	return t
}

func (t translator) withName(name string, get func() value) translator {
	t.names = maps.Clone(t.names)
	if t.names == nil {
		t.names = map[string]func() value{}
	}
	t.names[name] = get
	return t
}

var irregularPlural = regexp.MustCompile(`(ss|sses|ies)$`)

// bind returns a name for the items of a list that hides no other.
func (t translator) bind(list value) (translator, string) {
	wanted := "x"
	singular, isPlural := strings.CutSuffix(list.key, "s")
	reserved := strings.Fields("item object param ref request variable type namespace string list map package function")
	isShort := len(singular) > 2 && len(singular) < 12
	if slices.Contains(eval.ContainerLists[:], list.key) {
		wanted = "container"
	} else if isPlural && isShort && !irregularPlural.MatchString(list.key) && !slices.Contains(reserved, singular) {
		wanted = singular
	}
	name := unusedName(wanted, func(name string) bool { return slices.Contains(t.bound, name) })
	t.bound = append(slices.Clone(t.bound), name)
	return t, name
}

var rawString = regexp.MustCompile("`(?:\\\\.|[^`\\\\])*`|\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\])*'")

// query translates an expression. current is nil for Kyverno's context.
func (t translator) query(expression string, current *value) value {
	if len(expression) > maxExpression {
		t.at.refuse("the expression is longer than %d characters", maxExpression)
	}
	// In Kyverno's raw strings a backslash escapes only a quote. In the parser's it escapes a backslash too.
	escaped := rawString.ReplaceAllStringFunc(expression, func(literal string) string {
		if literal[0] != '\'' {
			return literal
		}
		return strings.ReplaceAll(literal, `\\`, `\\\\`)
	})
	if t.d.derived {
		escaped = podPath.ReplaceAllString(escaped, "request.${1}"+ofPod+".${2}")
	}
	tree, err := parsing.NewParser().Parse(escaped)
	if err != nil {
		t.at.refuse("%q is no JMESPath: %v", expression, err)
	}
	if current == nil {
		current = &value{virtual: true, member: t.contextMember}
	}
	return t.concrete(t.translate(tree, *current))
}

// concrete refuses a value that exists only field by field.
func (t translator) concrete(v value) value {
	if v.virtual {
		t.at.refuse("request, images and the like are converted only where one of their fields is named")
	}
	return v
}

func (t translator) translate(n parsing.ASTNode, current value) value {
	v := t.translateNode(n, current)
	if len(v.get.String())+len(v.guard.String())+len(v.truth.String()) > 2*maxExpression {
		t.at.refuse("the expression is too complex")
	}
	return v
}

func (t translator) translateNode(n parsing.ASTNode, current value) value {
	operand := func(i int) value { return t.translate(n.Children[i], current) }
	switch n.NodeType {
	case parsing.ASTIdentity, parsing.ASTCurrentNode:
		return current
	case parsing.ASTLiteral:
		return t.literal(n)
	case parsing.ASTField:
		return t.member(current, t.withInner(fmt.Sprint(n.Value)))
	case parsing.ASTIndex:
		return t.itemByIndex(current, n)
	case parsing.ASTSubexpression, parsing.ASTIndexExpression:
		return t.subexpression(operand(0), n.Children[1])
	case parsing.ASTPipe:
		return t.translate(n.Children[1], operand(0))
	case parsing.ASTProjection:
		return t.project(operand(0), n.Children[1], nil)
	case parsing.ASTFilterProjection:
		return t.project(operand(0), n.Children[1], &n.Children[2])
	case parsing.ASTValueProjection:
		return t.project(t.valuesOf(operand(0)), n.Children[1], nil)
	case parsing.ASTFlatten:
		return t.flatten(operand(0))
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		return t.multiSelect(n, current)
	case parsing.ASTOrExpression:
		return either(t.concrete(operand(0)), t.concrete(operand(1)))
	case parsing.ASTAndExpression:
		return both(t.concrete(operand(0)), t.concrete(operand(1)))
	case parsing.ASTNotExpression:
		return typed(cel.Not(t.concrete(operand(0)).truthy()), doc.Bool)
	case parsing.ASTComparator:
		return t.compare(t.concrete(operand(0)), n, t.concrete(operand(1)))
	case parsing.ASTFunctionExpression:
		return t.call(fmt.Sprint(n.Value), n.Children, current)
	}
	t.at.refuse("the JMESPath construct %s is not converted", strings.TrimPrefix(n.NodeType.String(), "AST"))
	return value{}
}

func (t translator) literal(n parsing.ASTNode) value {
	if text, isText := n.Value.(string); isText {
		return t.withInner(text)
	}
	v := documentOf(n.Value)
	if innerMark.Match(v.JSON()) {
		t.at.refuse("a variable within a JSON literal is not converted")
	}
	return constant(v)
}

func (t translator) member(of, key value) value {
	if of.member != nil {
		if m, special := of.member(key); special {
			return m
		}
	}
	switch {
	case of.virtual && key.constant == nil:
		t.at.refuse("a computed key is not converted here")
	case of.virtual:
		t.at.refuse("the variable or field %q is not known, or not converted", key.constant.Text())
	case of.kind == doc.List || of.isScalar():
		return constant(nil)
	case key.constant == nil:
		return of.index(key.asText())
	}
	return of.field(key.constant.Text())
}

func (t translator) itemByIndex(list value, n parsing.ASTNode) value {
	i, _ := n.Value.(int)
	t.concrete(list)
	if i < 0 {
		item := list.itemAt(list.get.Index(cel.Arithmetic(cel.Call("size", list.get), "-", cel.Name(fmt.Sprint(-i)))))
		item.guard = cel.Compare(cel.Call("size", list.list()), ">=", cel.Name(fmt.Sprint(-i)))
		return item
	}
	if !list.orEmpty.IsZero() {
		list = list.at(list.orEmpty)
	}
	return list.index(cel.Name(fmt.Sprint(i)))
}

// subexpression is null if its left side is, without a look at the right.
func (t translator) subexpression(left value, right parsing.ASTNode) value {
	if right.NodeType == parsing.ASTField || right.NodeType == parsing.ASTIndex || left.present().Is(cel.True) {
		return t.translate(right, left)
	}
	if right.NodeType == parsing.ASTMultiSelectList {
		list := t.translate(right, left)
		list.guard = left.present()
		return list
	}
	v := t.translate(right, left.assumed())
	if v.constant != nil {
		v = v.at(v.get)
	}
	v.guard, v.mustExist = cel.And(left.present(), v.guarded()), false
	v.orEmpty, v.truth, v.fallback = cel.Expr{}, cel.Expr{}, nil
	return v
}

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
	return !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(eval.ContainerLists[:], key) })
}

func (t translator) multiSelect(n parsing.ASTNode, current value) value {
	var keys, members []cel.Expr
	var elements []value
	for _, child := range n.Children {
		if n.NodeType == parsing.ASTMultiSelectHash {
			keys, child = append(keys, t.withInner(fmt.Sprint(child.Value)).get), child.Children[0]
		}
		element := t.concrete(t.translate(child, current))
		elements, members = append(elements, element), append(members, element.or(cel.Null))
	}
	if keys != nil {
		return value{get: cel.Map(keys, members), guard: current.present(), kind: doc.Object}
	}
	return listOf(elements, current.present())
}

func listOf(elements []value, guard cel.Expr) value {
	v := value{guard: guard, kind: doc.List, elements: elements, plain: true}
	var members []cel.Expr
	for _, e := range elements {
		members, v.plain = append(members, e.or(cel.Null)), v.plain && e.plain
	}
	v.get = cel.List(members...)
	return v
}

// either is a || b.
func either(a, b value) value {
	switch truth := a.truthy(); {
	case truth.Is(cel.True):
		a.mustExist = false
		return a
	case truth.Is(cel.False):
		return b
	case a.kind == doc.Bool && b.kind == doc.Bool && b.present().Is(cel.True):
		return typed(cel.Or(truth, b.get), doc.Bool)
	case a.kind == doc.Number && b.kind == doc.Number && b.present().Is(cel.True):
		return a.at(a.or(b.get))
	}
	// withEmpty is a, or else an empty value. That leaves nothing of a to be replaced.
	withEmpty := func(empty *doc.Value) value {
		v := a.at(a.or(cel.Literal(empty)))
		if empty.Kind() == doc.List {
			v.get, v.each, v.indexed = a.list(), a.eachItem(), a.indexed || a.selects != ""
		}
		return v
	}
	isEmpty := b.constant.IsSet() && doc.Equal(b.constant, emptyValues[b.kind])
	if isEmpty && (a.kind == b.kind || a.kind == doc.Absent && b.constant.IsContainer()) {
		return withEmpty(b.constant)
	}
	first := a.or(cel.Null)
	if a.guarded().Is(cel.True) && !a.optional.IsZero() {
		first = a.optional
	}
	v := value{get: cel.Call("firstNonEmpty", first, b.or(cel.Null)), nullable: !b.present().Is(cel.True), plain: a.plain && b.plain}
	v.truth, v.scalar, v.fromLookup = cel.Or(a.truthy(), b.truthy()), a.isScalar() && b.isScalar(), a.fromLookup
	if a.kind == b.kind {
		v.kind, v.types = a.kind, a.types
	}
	if b.constant.IsSet() {
		v.fallback, v.simpler = b.constant, new(withEmpty(b.constant))
		if empty := emptyValues[a.kind]; empty != nil {
			*v.simpler = withEmpty(empty)
		} else if a.kind != b.kind {
			v.simpler.kind, v.simpler.types = doc.Absent, nil
			v.simpler.get = value{get: cel.Call("dyn", a.get), guard: a.present()}.or(b.get)
			if !first.Is(a.or(cel.Null)) {
				v.simpler.get = a.or(b.get)
			}
		}
	}
	return v
}

// both is a && b.
func both(a, b value) value {
	truth := cel.And(a.truthy(), b.truthy())
	if a.kind == doc.Bool && b.kind == doc.Bool && a.present().Is(cel.True) && b.present().Is(cel.True) {
		return typed(truth, doc.Bool)
	}
	return value{get: cel.If(a.truthy(), cel.Call("dyn", b.or(cel.Null)), a.or(cel.Null)), nullable: true, truth: truth}
}

var comparators = map[parsing.TokType]string{
	parsing.TOKEQ: "==", parsing.TOKNE: "!=", parsing.TOKLT: "<", parsing.TOKLTE: "<=", parsing.TOKGT: ">", parsing.TOKGTE: ">=",
}

func (t translator) compare(a value, n parsing.ASTNode, b value) value {
	token, _ := n.Value.(parsing.TokType)
	op := comparators[token]
	if op == "==" || op == "!=" {
		test := isEqual(a, b)
		if op == "!=" {
			test = cel.Not(test)
		}
		return typed(test, doc.Bool)
	}
	if a.kind != doc.Number || b.kind != doc.Number {
		t.at.refuse("%s within JMESPath is converted only for values that are known to be numbers", op)
	}
	v := typed(cel.Compare(a.get, op, b.get), doc.Bool)
	v.guard = cel.And(a.present(), b.present())
	return v
}

// isEqual compares two values as JSON. A missing one is null.
func isEqual(a, b value) cel.Expr {
	if a.constant != nil {
		a, b = b, a
	}
	switch {
	case a.constant != nil:
		return cel.Bool(doc.Equal(a.constant, b.constant))
	case b.constant != nil && !b.constant.IsSet():
		return cel.Not(a.present())
	case a.kind != b.kind && a.kind != doc.Absent && b.kind != doc.Absent:
		return cel.And(cel.Not(a.present()), cel.Not(b.present()))
	case b.constant != nil && a.kind == doc.Bool && a.present().Is(cel.True) && b.constant.IsTrue():
		return a.get
	case b.constant != nil && a.kind == doc.Bool && a.present().Is(cel.True):
		return cel.Not(a.get)
	case b.nonEmpty && b.constant != nil && a.guarded().Is(cel.True):
		return cel.Compare(a.or(cel.Text("")), "==", b.get)
	}
	return cel.Compare(a.or(cel.Null), "==", b.or(cel.Null))
}
