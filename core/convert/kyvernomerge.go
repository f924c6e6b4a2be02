package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// A strategic merge with anchors is taken apart. Its plain fields become a merge, and those in +() a default. Its conditions
// become criteria, and an item of a list with a condition becomes operations with a select.

// mergeScope collects the operations on the object, or on each result of a select.
type mergeScope struct {
	mutation
	// selected is empty for the object.
	selected   string
	conditions []cel.Expr
	operations []pendingOperation
	// addsItems says that the merge may add items to a list.
	addsItems bool
	// top is the scope of the object, whose conditions decide the whole patch.
	top *mergeScope
}

// pendingOperation waits for the conditions of its scope.
type pendingOperation struct {
	op       v1beta1.PatchOp
	selected string
	path     doc.Pointer
	value    node
	when     cel.Expr
	prepend  bool
}

func (m mutation) strategicMerge(patch node) {
	patch.expect(doc.Object)
	s := &mergeScope{mutation: m}
	s.top = s
	object := m.admitted()
	if m.d.derived {
		for _, key := range patch.keys() {
			if key != "spec" && key != "metadata" {
				patch.get(key).refuse("a patch for Pods and workloads is converted only for a plain spec and metadata")
			}
			view := podView(key)
			s.collect(view, patch.get(key), strings.Split(view.selects, ".")[1:])
		}
	} else {
		s.collect(object, patch, nil)
	}
	when := cel.And(s.conditions...)
	if m.each == "" {
		m.d.require(when)
		when = cel.True
	}
	for _, pending := range s.operations {
		o := newOperation(pending.op, pending.selected, pending.path, cel.And(m.when, when, pending.when))
		if pending.selected == "" {
			o.Select = m.each
		}
		o.Prepend = pending.prepend
		m.d.Patch = append(m.d.Patch, withValue(o, m.substitute(pending.value)))
	}
}

// collect adds the operations for a map of the patch, which is for the value at a path.
func (s *mergeScope) collect(current value, patch node, path doc.Pointer) {
	at := len(s.operations)
	s.addsItems = false
	plain, defaults := s.splitMap(current, patch, path)
	var own []pendingOperation
	add := func(op v1beta1.PatchOp, v *doc.Value) {
		if v.Len() == 0 {
			return
		}
		// The path takes over the keys that have no siblings.
		below := path
		for v.Len() == 1 && v.At(0).Kind() == doc.Object && v.At(0).Len() > 0 && isPlainKey(v.Members()[0].Key) {
			below, v = append(slices.Clone(below), v.Members()[0].Key), v.At(0)
		}
		own = append(own, pendingOperation{op, s.selected, below, patch.withValue(v), cel.True, s.addsItems && op == v1beta1.OpMerge})
	}
	add(v1beta1.OpDefault, defaults)
	add(v1beta1.OpMerge, plain)
	s.operations = slices.Insert(s.operations, at, own...)
}

func isPlainKey(key string) bool {
	return !hasVariable(key) && !strings.Contains(key, "#") && key != "-"
}

// later adds an operation for one field, which is not merged.
func (s *mergeScope) later(op v1beta1.PatchOp, path doc.Pointer, v node, when cel.Expr) {
	if slices.ContainsFunc(path, func(key string) bool { return !isPlainKey(key) }) {
		v.refuse("a list that is replaced, or +() on a map or a list, is not converted within a new item or below a key with a variable")
	}
	s.operations = append(s.operations, pendingOperation{op, s.selected, path, v, when, false})
}

// withinItem, as a step of a path, says that the place is within an item that is merged by its key.
const withinItem = "-"

// splitMap returns what is to be merged into a map, and what only if it is missing.
func (s *mergeScope) splitMap(current value, patch node, path doc.Pointer) (plain, defaults *doc.Value) {
	plain, defaults = doc.NewObject(), doc.NewObject()
	for _, key := range patch.keys() {
		anchor, name := anchorOf(key)
		field, below := patch.get(key), append(slices.Clone(path), name)
		if strings.HasPrefix(name, "$") {
			field.refuse("the directive %s is not converted", name)
		}
		member := s.in(field).member(current, joinedText(s.in(field).parts(name)))
		switch {
		case anchor == conditionalAnchor || anchor == globalAnchor:
			s.addCondition(current, patch, key, path)
		case anchor == addAnchor && field.value.IsContainer():
			s.later(v1beta1.OpDefault, below, field.withValue(withoutAddAnchors(field)), cel.Not(member.present()))
		case anchor == addAnchor:
			defaults = defaults.With(name, field.value)
		case anchor != noAnchor:
			field.refuse("this anchor belongs in a pattern")
		case field.value.IsContainer() && field.value.Len() > 0:
			split := s.splitMap
			if field.value.Kind() == doc.List {
				split = s.splitList
			}
			morePlain, moreDefaults := split(member, field, below)
			if morePlain.Len() > 0 {
				plain = plain.With(name, morePlain)
			}
			if moreDefaults.Len() > 0 {
				defaults = defaults.With(name, moreDefaults)
			}
		case field.value.Kind() == doc.List && onlyKyvernoReplaces(member, field):
			s.later(v1beta1.OpAdd, below, field, cel.True)
		default:
			plain = plain.With(name, field.value)
		}
	}
	return plain, defaults
}

func (s *mergeScope) addCondition(current value, patch node, key string, path doc.Pointer) {
	anchor, name := anchorOf(key)
	field := patch.get(key)
	switch {
	case slices.Contains(path, withinItem):
		field.refuse("a second condition on an item that is chosen by its name is not converted")
	case anchor == globalAnchor && s != s.top:
		field.refuse("a global anchor is converted only in an item that has nothing but conditions")
	case hasAnchor(field.value, func(anchor string) bool { return anchor == addAnchor }), hasWildcard(name):
		field.refuse("+() or a wildcard in the key of a condition is not converted")
	}
	member := s.in(field).member(current, joinedText(s.in(field).parts(name)))
	s.conditions = append(s.conditions, s.check(member, field, fails).passed())
}

func withoutAddAnchors(n node) *doc.Value {
	if hasAnchor(n.value, func(anchor string) bool { return anchor != addAnchor }) {
		n.refuse("a condition within +() is not converted")
	}
	return mapTexts(n.value, func(text string) string {
		if anchor, name := anchorOf(text); anchor == addAnchor {
			return name
		}
		return text
	})
}

// listTypeOf returns nil if it is not known.
func listTypeOf(list value) *schema.Type {
	if len(list.types) == 0 {
		return nil
	}
	return list.types[0]
}

// onlyKyvernoReplaces reports whether Kyverno replaces a list that the merge of a ModRule might add to.
func onlyKyvernoReplaces(list value, patch node) bool {
	listType := listTypeOf(list)
	mayHoldMaps := listType.Form() != schema.List && (patch.isEmpty() || patch.value.At(0).IsContainer())
	return listType.PatchMergeKey() == "" && list.key != "finalizers" && (listType.MergesItems() || mayHoldMaps)
}

// splitList is splitMap for a list. Kyverno merges one by the key that client-side apply has for it, and replaces any other.
func (s *mergeScope) splitList(list value, patch node, path doc.Pointer) (plain, defaults *doc.Value) {
	key := listTypeOf(list).PatchMergeKey()
	if !hasAnchor(patch.value, anyAnchor) && key == "" {
		if onlyKyvernoReplaces(list, patch) {
			s.later(v1beta1.OpAdd, path, patch, cel.True)
			return nil, nil
		}
		return patch.value, nil
	}
	var plainItems []*doc.Value
	for _, item := range patch.items() {
		item.expect(doc.Object)
		switch {
		case hasAnchor(item.value, func(anchor string) bool { return anchor == globalAnchor }):
			s.addGlobalCondition(list, item)
		case hasAnchor(item.value, anyAnchor) && key != "name":
			item.refuse("anchors in a list are converted only if Kubernetes merges it by name")
		case hasAnchor(item.value, anyAnchor):
			s.eachItem(list, item, path)
		default:
			s.addsItems = s.addsItems || !strings.Contains(item.value.Get(key).Text(), "element.name")
			merged, _ := s.splitMap(list.itemAt(cel.Name("item")), item, append(slices.Clone(path), withinItem))
			plainItems = append(plainItems, merged)
		}
	}
	return doc.NewList(plainItems...), nil
}

// addGlobalCondition makes the whole patch depend on an item.
func (s *mergeScope) addGlobalCondition(list value, item node) {
	t, name := s.bind(list)
	inner := &mergeScope{mutation: s.mutation}
	inner.translator, inner.top = t, inner
	plain, defaults := inner.splitMap(list.itemAt(cel.Name(name)), item, nil)
	hasConditional := hasAnchor(item.value, func(anchor string) bool { return anchor == conditionalAnchor })
	if s != s.top || plain.Len()+defaults.Len()+len(inner.operations) > 0 || hasConditional {
		item.refuse("a global anchor is converted only in an item that has nothing but global anchors")
	}
	s.conditions = append(s.conditions, list.list().Exists(name, cel.And(inner.conditions...)))
}

// eachItem adds the operations for the items of a list that meet the conditions of an item of the patch.
func (s *mergeScope) eachItem(list value, item node, path doc.Pointer) {
	if name := item.get("name"); name.isSet() && name.value.Text() != "*" && name.value.Text() != "?*" {
		name.refuse("beside an anchor, Kyverno does not choose the item by a plain name: write (name)")
	}
	item = item.withValue(item.value.Without("name"))
	inner := &mergeScope{mutation: s.mutation, selected: list.eachItem(), top: s.top}
	isElement := strings.Join(strings.Fields(item.value.Get("(name)").Text()), "") == "{{element.name}}"
	switch {
	case inner.selected == "" || slices.Contains(path, withinItem):
		item.refuse("anchors are not converted in this list")
	case s.each != "" && isElement && s.each == inner.selected:
		item = item.withValue(item.value.Without("(name)"))
	case s.each != "" && isElement:
		s.elementByName(list, item, path)
		return
	case s.each != "":
		item.refuse("within a foreach, an item is converted only if it is chosen by (name): '{{ element.name }}'")
	}
	current := list.itemAt(cel.Name("item"))
	current.selects = inner.selected
	inner.collect(current, item, nil)
	for _, o := range inner.operations {
		if o.selected != inner.selected && !cel.And(inner.conditions...).Is(cel.True) {
			item.refuse("conditions on the items of two nested lists are not converted")
		}
		o.when = cel.And(cel.And(inner.conditions...), o.when)
		s.operations = append(s.operations, o)
	}
}

// elementByName merges into the item that has the name of the element, in a list other than the one that the foreach goes through.
func (s *mergeScope) elementByName(list value, item node, path doc.Pointer) {
	name := item.value.Get("(name)")
	t, other := s.bind(list)
	exists := list.list().Exists(other, cel.Compare(cel.Name(other).Field("name"), "==", t.text(name.Text()).get))
	rest := item.withValue(item.value.Without("(name)"))
	plain, defaults := s.splitMap(list.itemAt(cel.Name("item")), rest, append(slices.Clone(path), withinItem))
	add := func(op v1beta1.PatchOp, v *doc.Value) {
		if v.Len() > 0 {
			named := doc.NewObject(slices.Concat([]doc.Member{{Key: "name", Value: name}}, v.Members())...)
			s.later(op, path, item.withValue(doc.NewList(named)), exists)
		}
	}
	add(v1beta1.OpDefault, defaults)
	add(v1beta1.OpMerge, plain)
}
