package convert

import (
	"fmt"
	"strings"

	"dragnet/api/v1beta1"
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
