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
	"dragnet/core/kube/schema"
	"dragnet/core/yamldoc"
)

// This file has patchesJson6902.

var (
	// outermost finds a {{ }} with those within it, and the quote before it.
	outermost = regexp.MustCompile(`["']?\\?\{\{(?:\{\{(?:\{[^{}]*\}|[^{}])*\}\}|\{[^{}]*\}|[^{}])*\}\}`)
	outerMark = regexp.MustCompile(`__outer(\d+)__`)
)

// quotedStart begins what parsePatches makes of a variable in quotes, which gives text whatever its type.
const quotedStart = "{{ (to_string("

// parsePatches reads YAML whose variables Kyverno fills in first, and so may stand where no string could.
func parsePatches(text node) node {
	var variables []string
	marked := outermost.ReplaceAllStringFunc(text.text(), func(found string) string {
		quote, variable := "", found
		if strings.ContainsAny(found[:1], `"'`) {
			quote, variable = found[:1], found[1:]
		}
		if quote != "" && strings.HasPrefix(variable, "{{") {
			variable = quotedStart + variable[2:len(variable)-2] + ")) }}"
		}
		variables = append(variables, variable)
		return fmt.Sprintf("%s__outer%d__", quote, len(variables)-1)
	})
	parsed, err := yamldoc.Parse(marked)
	if err != nil || outerMark.MatchString(text.text()) {
		text.refuse("it is no YAML: %v", err)
	}
	return text.withValue(mapTexts(parsed, func(s string) string {
		return outerMark.ReplaceAllStringFunc(s, func(mark string) string {
			n, _ := strconv.Atoi(outerMark.FindStringSubmatch(mark)[1])
			return variables[n]
		})
	}))
}

var endsInIndex = regexp.MustCompile(`/#\d+$`)

func (m mutation) jsonPatch(text node) {
	// shared holds the paths that are the same for every element of a foreach.
	var shared []string
	for _, patch := range parsePatches(text).items() {
		op := v1beta1.PatchOp(patch.only("op path value").get("op").required().choice("add", "replace", "remove"))
		path := m.pointer(patch.get("path").required())
		if endsInIndex.MatchString(path) && (op == v1beta1.OpAdd || op == v1beta1.OpRemove && !m.descending) {
			patch.refuse("this changes the indices of the elements that follow; it is converted only as a remove with order: Descending")
		}
		if m.each != "" && !strings.Contains(path, "#") {
			if slices.ContainsFunc(shared, func(other string) bool { return overlap(path, other) }) {
				patch.refuse("a foreach with several operations on one place is not converted, as a ModRule makes each for all elements in turn")
			}
			shared = append(shared, path)
		}
		o := newOperation(op, "", nil, cel.And(m.when))
		o.Select, o.Path = m.each, path // it leads from the object
		if op != v1beta1.OpRemove {
			o = withValue(o, m.patchValue(patch.get("value"), m.fieldAt(path)))
		}
		m.d.Patch = append(m.d.Patch, o)
	}
}

// overlap reports whether one path leads to or into the place of the other.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// fieldAt returns what is known of the field at a path.
func (m mutation) fieldAt(path string) value {
	field := value{}.withTypes(m.objectTypes())
	for key := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		field = value{}.withTypes(field.memberTypes(key))
	}
	return field
}

// patchValue translates the value for a field. Kyverno reads the text of a variable that has no quotes as YAML, so "80" becomes
// a number there.
func (m mutation) patchValue(n node, field value) value {
	v := m.assemble(n, func(member node, key string) value {
		return m.patchValue(member, value{}.withTypes(field.memberTypes(key)))
	})
	text := n.value.Text()
	isBare := strings.HasPrefix(text, "{{") && !strings.HasPrefix(text, quotedStart) && outermost.FindString(text) == text
	isName := v.key == "name" || v.key == "namespace" || v.get.Is(requestName) || v.get.Is(requestNamespace)
	takesText := field.kind == doc.String || len(field.types) == 1 && field.types[0].Form() == schema.Quantity
	switch {
	case !isBare || takesText || isName || v.kind != doc.String && v.kind != doc.Absent:
		return v
	case field.kind == doc.Number:
		return typed(cel.Call("int", v.get), doc.Number)
	case field.kind == doc.Bool:
		return typed(cel.Call("bool", v.get), doc.Bool)
	case v.kind == doc.String:
		n.refuse("Kyverno reads the text of this variable as YAML: put it in quotes, or in to_number() or parse_json()")
	}
	m.out.note("a variable in patchesJson6902 keeps its type, where Kyverno reads text such as 80 or true as YAML unless it is in quotes")
	return v
}

func (m mutation) pointer(n node) string {
	var path strings.Builder
	for _, part := range m.in(n).parts(n.text()) {
		template := part.asTemplate()
		switch {
		case part.constant != nil && strings.Contains(template, "#"):
			n.refuse("a path with # is not converted")
		case part.constant != nil:
			template = joinedText([]value{part}).template
		case template == "" || !part.plain:
			// In a ModRule, what a template prints stays within one step.
			n.refuse("a variable in a path is converted only if it is elementIndex, a name or the value of a label")
		}
		path.WriteString(template)
	}
	return path.String()
}
