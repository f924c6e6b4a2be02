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
	// out gets the notes.
	out *Policy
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

// variableAsJSON finds a JSON literal that is one {{ }}. For the parser it becomes a map, with the mark under jsonKey.
var variableAsJSON = regexp.MustCompile("`\\s*(" + innerMark.String() + ")\\s*`")

const jsonKey = "__json__"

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
	escaped = variableAsJSON.ReplaceAllString(escaped, "`{\""+jsonKey+"\": \"$1\"}`")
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
	if inner := t.split(v.Get(jsonKey).Text()); len(inner) == 1 && inner[0].kind != doc.String && inner[0].kind != doc.Absent {
		return inner[0]
	}
	if innerMark.Match(v.JSON()) {
		t.at.refuse("a variable in a JSON literal is converted only if it is all of that, and known to be no text")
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
