package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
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

func (r kyvernoRule) mutate(mutate node) (drafts []*draft) {
	mutate.only("patchStrategicMerge patchesJson6902 foreach targets mutateExistingOnPolicyUpdate")
	mutate.without("targets", "changing other objects than the admitted one is not converted")
	if mutate.oneOf("patchStrategicMerge", "patchesJson6902", "foreach") != "foreach" {
		mutation{translator: r.translator, when: cel.True}.apply(mutate, 0)
		drafts = []*draft{r.d}
	}
	stages := r.stages(mutate.get("foreach"))
	for i, entries := range stages {
		m := mutation{translator: r.translator, when: cel.True}
		m.d = r.d.part(i, len(stages))
		m.d.ExecutionTier += int64(i)
		for _, entry := range entries {
			m.forEach(entry, 0)
		}
		drafts = append(drafts, m.d)
	}
	if drafts == nil || slices.ContainsFunc(drafts, func(d *draft) bool { return d.Patch == nil }) {
		mutate.refuse("it changes nothing")
	}
	return drafts
}

var (
	// listName finds the names in the list of a foreach. By Kubernetes' conventions, that of a list is a plural or env.
	listName = regexp.MustCompile(`\b(\w+s|env|envFrom)\b`)
	// elementField finds what an entry reads of its element.
	elementField = regexp.MustCompile(`\belement\d*\b(\.name\b)?`)
)

// stages groups the entries of a foreach, for a rule each. In Kyverno an entry sees what those before it have done, and the
// operations of one ModRule do not. So a new stage begins where an entry reads the items of a list that has been gone through.
func (r kyvernoRule) stages(foreach node) (stages [][]node) {
	mentions := func(n node, names []string) bool {
		return n.isSet() && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(string(n.value.JSON()), name) })
	}
	var changed, all []string
	for _, entry := range foreach.items() {
		readsItems := slices.ContainsFunc(elementField.FindAllString(string(entry.value.JSON()), -1), func(found string) bool {
			return !strings.HasSuffix(found, ".name")
		})
		if stages == nil || readsItems && mentions(entry.get("list"), changed) {
			stages, changed = append(stages, nil), nil
		}
		names := append(listName.FindAllString(entry.get("list").text(), -1), entry.get("list").text())
		stages[len(stages)-1], changed, all = append(stages[len(stages)-1], entry), append(changed, names...), append(all, names...)
	}
	if len(stages) > 1 && (mentions(r.rule.get("preconditions"), all) || mentions(r.rule.get("context"), all)) {
		foreach.refuse("entries that build on each other are not converted if the rule's preconditions or context read their list too")
	}
	return stages
}

func (m mutation) apply(in node, depth int) {
	switch kind := in.oneOf("patchStrategicMerge", "patchesJson6902", "foreach"); kind {
	case "patchStrategicMerge":
		m.strategicMerge(in.get(kind))
	case "patchesJson6902":
		m.jsonPatch(in.get(kind))
	default:
		for _, entry := range in.get(kind).items() {
			m.forEach(entry, depth)
		}
	}
}

// forEach folds a nested foreach into one select. Only the innermost element can then be read.
func (m mutation) forEach(entry node, depth int) {
	list := m.list(entry.only("list order context preconditions patchStrategicMerge patchesJson6902 foreach"))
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
	m.translator = m.withElement(itemOf(list, m.each), depth)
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
