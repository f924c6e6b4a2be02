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
	"dragnet/core/yamldoc"
)

// mutation is where the operations of a mutate, or of an entry of its foreach, run.
type mutation struct {
	translator
	// each is the select of the elements, or empty outside a foreach. when tests an element.
	each string
	when cel.Expr
	// descending says that Kyverno goes through the elements from the last, so that their indices hold while some are removed.
	descending bool
}

func (r kyvernoRule) mutate(mutate node) []*draft {
	mutate.only("patchStrategicMerge patchesJson6902 foreach targets mutateExistingOnPolicyUpdate")
	mutate.without("targets", "changing other objects than the admitted one is not converted")
	mutation{translator: r.translator, when: cel.True}.apply(mutate, 0)
	if r.d.Patch == nil {
		mutate.refuse("it changes nothing")
	}
	return []*draft{r.d}
}

func (m mutation) apply(in node, depth int) {
	switch kind := in.oneOf("patchStrategicMerge", "patchesJson6902", "foreach"); kind {
	case "patchStrategicMerge":
		m.strategicMerge(in.get(kind))
	case "patchesJson6902":
		m.jsonPatch(in.get(kind))
	default:
		for _, entry := range in.get(kind).items() {
			m.forEach(entry.only("list order context preconditions patchStrategicMerge patchesJson6902 foreach"), depth)
		}
	}
}

// forEach folds a nested foreach into one select. Only the innermost element can then be read.
func (m mutation) forEach(entry node, depth int) {
	list := m.list(entry)
	if depth > 0 && (!m.when.Is(cel.True) || !strings.HasPrefix(list.eachItem(), m.each+".")) {
		entry.refuse("a nested foreach is converted only over a field of the outer element, and with no preconditions on that")
	}
	m.each, m.descending = m.selectItems(list), entry.get("order").choice("Ascending", "Descending") == "Descending"
	if depth > 0 {
		m.translator = m.withName(fmt.Sprint("element", depth-1), func() value {
			entry.refuse("a nested foreach that reads the outer element is not converted")
			return value{}
		})
		for name := range m.names {
			if !strings.HasPrefix(name, "element") && strings.Contains(m.names[name]().get.String(), "item") {
				entry.refuse("a nested foreach is not converted below a context that reads the outer element")
			}
		}
	}
	m.translator = m.withElement(element{itemOf(list, m.each), depth})
	index := func() value {
		if !list.indexed && list.selects == "" || strings.Count(m.each, "[*]") != depth+1 || strings.Contains(m.each, ", ") {
			entry.get("list").refuse("elementIndex is converted only for a list that is a plain path")
		}
		return value{get: cel.Name("elementIndex"), kind: doc.Number, plain: true, template: fmt.Sprint("#", depth)}
	}
	m.translator = m.withName("elementIndex", index).withName(fmt.Sprint("elementIndex", depth), index).withContext(entry.get("context"))
	m.when, _ = m.conditions(entry.get("preconditions"))
	m.apply(entry, depth+1)
}

// add appends an operation whose path leads from the object.
func (m mutation) add(op v1beta1.PatchOp, path string, when cel.Expr) *v1beta1.PatchOperation {
	o := newOperation(op, "", nil, cel.And(m.when, when))
	o.Select, o.Path = m.each, path
	m.d.Patch = append(m.d.Patch, o)
	return &m.d.Patch[len(m.d.Patch)-1]
}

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

// mapTexts returns v with each key and string replaced.
func mapTexts(v *doc.Value, replace func(string) string) *doc.Value {
	if v.Kind() == doc.String {
		return doc.NewString(replace(v.Text()))
	}
	if !v.IsContainer() {
		return v
	}
	members := slices.Clone(v.Members())
	for i, m := range members {
		members[i].Value = mapTexts(m.Value, replace)
		if v.Kind() == doc.Object {
			members[i].Key = replace(m.Key)
		}
	}
	return doc.Container(v.Kind(), members)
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
