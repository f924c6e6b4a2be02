package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// This file has Kyverno's {{ }} within text, and within the JSON of a rule.

var (
	// innermost finds a {{ }} that has no other within it, and a backslash before it.
	innermost = regexp.MustCompile(`\\?\{\{(?:\{[^{}]*\}|[^{}])*\}\}`)
	// innerMark stands for a {{ }} that is translated already. It can be a part of an identifier.
	innerMark = regexp.MustCompile(`__inner(\d+)__`)
	reference = regexp.MustCompile(`(^|[^\\])\$\(.[^ ]*\)`)
)

func markOf(inner int) string { return fmt.Sprintf("__inner%d__", inner) }

func hasVariable(text string) bool {
	return innermost.MatchString(text) || strings.Contains(text, "$(")
}

// parts splits text into constants and the values of its variables.
func (t translator) parts(text string) []value {
	if innerMark.MatchString(text) || len(text) > 10*maxExpression && hasVariable(text) {
		t.at.refuse("this text is not converted")
	}
	if reference.MatchString(text) {
		t.at.refuse("a reference such as $(./../name) is not converted")
	}
	text, t.inner = strings.ReplaceAll(text, `\$(`, "$("), nil
	for innermost.MatchString(text) {
		text = innermost.ReplaceAllStringFunc(text, func(found string) string {
			t.inner = append(t.inner, t.variable(found))
			return markOf(len(t.inner) - 1)
		})
	}
	return t.split(text)
}

// variable translates one {{ }}.
func (t translator) variable(text string) value {
	if escaped, isEscaped := strings.CutPrefix(text, `\`); isEscaped {
		return t.withInner(escaped)
	}
	expression := strings.TrimSpace(text[len("{{") : len(text)-len("}}")])
	if expression == "@" || strings.HasPrefix(expression, "-") {
		t.at.refuse("%s is not converted", text)
	}
	v := t.query(expression, nil)
	if v.mustExist {
		if t.names["element"] != nil && t.d.Type == v1beta1.TypeReject && !t.inMessage && !v.present().Is(cel.True) && v.key != "image" {
			t.out.note("a field that foreach reads and an item lacks is an error, which Kyverno reports only for the last item")
		}
		return v.assumed()
	}
	return v
}

func (t translator) split(text string) (parts []value) {
	marks := innerMark.FindAllStringSubmatch(text, -1)
	for i, plain := range innerMark.Split(text, -1) {
		if plain != "" {
			parts = append(parts, constantText(plain))
		}
		if i < len(marks) {
			n, _ := strconv.Atoi(marks[i][1])
			parts = append(parts, t.inner[n])
		}
	}
	return parts
}

// withInner returns the string that a literal or a key within JMESPath stands for.
func (t translator) withInner(text string) value { return joinedText(t.split(text)) }

func joinedText(parts []value) value {
	v := value{kind: doc.String, plain: true}
	var terms []cel.Expr
	var text strings.Builder
	isConstant, hasTemplate := true, true
	for _, part := range parts {
		if part.constant != nil && part.kind != doc.String {
			part = constantText(string(part.constant.AppendSortedJSON(nil)))
		}
		text.WriteString(part.constant.Text())
		isConstant = isConstant && part.constant != nil
		hasTemplate = hasTemplate && part.asTemplate() != "" && (part.isScalar() || part.plain)
		terms, v.template = append(terms, part.asText()), v.template+part.asTemplate()
		v.plain, v.nonEmpty, v.fromLookup = v.plain && part.plain, v.nonEmpty || part.nonEmpty, v.fromLookup || part.fromLookup
	}
	if isConstant {
		return constantText(text.String())
	}
	if !hasTemplate {
		v.template = ""
	}
	v.get = cel.Sum(terms...)
	return v
}

// text translates a string. One that is a single variable has the type of that.
func (t translator) text(text string) value {
	parts := t.parts(text)
	if len(parts) == 1 {
		return parts[0]
	}
	return joinedText(parts)
}

// substitute translates JSON in which any string or key may hold variables.
func (t translator) substitute(n node) value {
	return t.assemble(n, func(member node, _ string) value { return t.substitute(member) })
}

// assemble is substitute with its own translation of the members of a map or a list. An item has no key.
func (t translator) assemble(n node, translate func(member node, key string) value) value {
	t = t.in(n)
	if n.value.Kind() == doc.String {
		return t.text(n.text())
	}
	if !n.value.IsContainer() {
		return constant(n.value)
	}
	var keys, members []value
	if n.value.Kind() == doc.List {
		members = mapped(n.items(), func(item node) value { return translate(item, "") })
	} else {
		for _, key := range n.keys() {
			keys, members = append(keys, joinedText(t.parts(key))), append(members, translate(n.get(key), key))
		}
	}
	if every(slices.Concat(keys, members), func(v value) bool { return v.constant != nil }) {
		all := make([]doc.Member, len(members))
		for i, m := range members {
			all[i].Value = m.constant
			if keys != nil {
				all[i].Key = keys[i].constant.Text()
			}
		}
		return constant(doc.Container(n.value.Kind(), all))
	}
	if keys == nil {
		return listOf(members, cel.True)
	}
	return typed(cel.Map(mapped(keys, value.code), mapped(members, value.orNull)), doc.Object)
}
