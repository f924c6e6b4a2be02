package convert

import (
	"fmt"
	"strings"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// This file has foreach in a validate, and what that of a mutate shares with it.

// withElement makes the item of a foreach known under Kyverno's names. depth counts the foreach around this one.
func (t translator) withElement(item value, depth int) translator {
	return t.withName("element", always(item)).withName(fmt.Sprint("element", depth), always(item))
}

// list translates that of a foreach. Kyverno passes over one that is missing.
func (t translator) list(entry node) value {
	list := t.expression(entry.get("list"), nil)
	// What is no list counts as a list of one. The index of an element is of use only in a real list.
	needsPath := strings.Contains(string(entry.value.JSON()), "elementIndex") || list.each != ""
	if list.kind == doc.Absent && (!needsPath || list.eachItem() == "") {
		list = t.toArray(list.at(list.list()))
	} else if list.kind != doc.List && list.kind != doc.Absent {
		entry.get("list").refuse("it gives %s, not a list", list.kind)
	}
	return list
}

// selectItems returns a select for the items of a list, through a variable if there is no other.
func (t translator) selectItems(list value) string {
	if each := list.eachItem(); each != "" {
		return each
	}
	return "$.syntheticRefs.variables." + t.d.addVariable("items", list.list().Lines(celWidth)) + "[*]"
}

// itemOf returns an item of a list as CEL and templates see it in a forEach, or in an operation with a select.
func itemOf(list value, each string) value {
	item := list.itemAt(cel.Name("item"))
	item.selects, item.pipeline, item.mustExist = each, ".SelectedItem", true
	return item
}

// rejectEach makes one rejection of the entries that differ only in their list of containers.
func (r kyvernoRule) rejectEach(entries, message node) (rejections []rejection) {
	var lists []value
	for _, entry := range entries.required().items() {
		list := r.list(entry)
		each := r.selectItems(list)
		t := r.withElement(itemOf(list, each), 0)
		t, test, messages := t.breaksEntry(entry, 0)
		rejected := rejection{each, test, t.message(message, messages)}
		last := len(rejections) - 1
		if last >= 0 && rejections[last].test.Is(test) && rejections[last].message.get.Is(rejected.message.get) && list.selects != "" {
			if joined := r.concatenated(append(lists, list)); joined.each != "" {
				rejections[last].each, lists = joined.each, append(lists, list)
				continue
			}
		}
		rejections, lists = append(rejections, rejected), []value{list}
	}
	return rejections
}

// breaksEntry tests the current element. It also returns the translator with the entry's context.
func (t translator) breaksEntry(entry node, depth int) (_ translator, test cel.Expr, messages []value) {
	entry.only("list context preconditions pattern anyPattern deny foreach elementScope")
	t = t.withContext(entry.get("context"))
	preconditions, _ := t.conditions(entry.get("preconditions"))
	if entry.oneOf("pattern", "anyPattern", "deny", "foreach") != "foreach" {
		subject := t.names["element"]()
		if !entry.get("elementScope").flag(!subject.isScalar()) {
			subject = t.admitted()
		}
		v, messages := t.judge(entry, subject)
		return t, cel.And(preconditions, v.fail), messages
	}
	var nested []cel.Expr
	for _, inner := range entry.get("foreach").required().items() {
		list := t.list(inner)
		inside, name := t.bind(list)
		item := list.itemAt(cel.Name(name))
		item.mustExist = true
		_, test, _ := inside.withElement(item, depth+1).breaksEntry(inner, depth+1)
		nested = append(nested, list.list().Exists(name, test))
	}
	return t, cel.And(preconditions, cel.Or(nested...)), nil
}
