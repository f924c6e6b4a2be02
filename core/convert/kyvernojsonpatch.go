package convert

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// This file has patchesJson6902.

var (
	// outermost finds a {{ }} with those within it, and the quote before it.
	outermost = regexp.MustCompile(`["']?\\?\{\{(?:\{\{(?:\{[^{}]*\}|[^{}])*\}\}|\{[^{}]*\}|[^{}])*\}\}`)
	outerMark = regexp.MustCompile(`__outer(\d+)__`)
)

// parsePatches reads YAML whose variables Kyverno fills in first, and so may stand where no string could.
func parsePatches(text node) node {
	var variables []string
	marked := outermost.ReplaceAllStringFunc(text.text(), func(found string) string {
		quote, variable := "", found
		if strings.ContainsAny(found[:1], `"'`) {
			quote, variable = found[:1], found[1:]
		}
		if quote != "" && strings.HasPrefix(variable, "{{") {
			variable = "{{ to_string(" + variable[2:len(variable)-2] + ") }}"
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
	for _, patch := range parsePatches(text).items() {
		op := v1beta1.PatchOp(patch.only("op path value").get("op").required().choice("add", "replace", "remove"))
		path := m.pointer(patch.get("path").required())
		if endsInIndex.MatchString(path) && (op == v1beta1.OpAdd || op == v1beta1.OpRemove && !m.descending) {
			patch.refuse("this changes the indices of the elements that follow; it is converted only as a remove with order: Descending")
		}
		o := m.add(op, path, cel.True)
		if op == v1beta1.OpRemove {
			continue
		}
		v, wanted := m.substitute(patch.get("value")), m.kindAt(path)
		if v.kind == doc.String && hasVariable(patch.get("value").value.Text()) && (wanted == doc.Number || wanted == doc.Bool) {
			patch.get("value").refuse("a variable that gives text is not converted for a field that takes %s", wanted)
		}
		*o = withValue(*o, v)
	}
}

// kindAt returns the kind of the field at a path, or doc.Absent if that is not known.
func (m mutation) kindAt(path string) doc.Kind {
	field := value{}.withTypes(m.objectTypes())
	for key := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		field = value{}.withTypes(field.memberTypes(key))
	}
	return field.kind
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
