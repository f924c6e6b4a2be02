package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// mutator converts one of Gatekeeper's.
type mutator struct {
	d     *draft
	steps []locationStep
	// tests holds, by the number of steps that lead there, whether a place must exist or must not.
	tests map[int]bool
	// operations returns those for the end of the location.
	operations func(at mutatorPlace) []v1beta1.PatchOperation
	// created is what the end of the location gets if an item on the way has to be created. If it is nil, none is.
	created *doc.Value
}

// mutatorPlace is a way from the object, or from the items of a list.
type mutatorPlace struct {
	// list is a select, or empty for the object. filters choose among its items.
	list    string
	filters []string
	keys    doc.Pointer
	// when holds the path tests since the list, and tests the same as a select says them.
	when  cel.Expr
	tests []string
}

func (p mutatorPlace) selected(filters ...string) string {
	filters = slices.Concat(p.filters, filters)
	switch {
	case p.list == "":
		return ""
	case filters == nil:
		return p.list + "[*]"
	}
	return p.list + "[? " + strings.Join(filters, " && ") + "]"
}

// items returns the place of the items that a step names in the list at p.
func (p mutatorPlace) items(step locationStep) mutatorPlace {
	items := mutatorPlace{list: p.value().selects, filters: p.tests, when: cel.True}
	if p.list != "" {
		items.list, items.filters = p.selected(p.tests...)+items.list[len("@"):], nil
	}
	if !step.isEveryItem() {
		items.filters = append(slices.Clone(items.filters), selectKey("@", step.key)+" == "+string(step.keyValue().JSON()))
	}
	return items
}

func (p mutatorPlace) operation(op v1beta1.PatchOp, keys ...string) v1beta1.PatchOperation {
	return newOperation(op, p.selected(), slices.Concat(p.keys, keys), p.when)
}

// value returns what is at the place.
func (p mutatorPlace) value() value {
	v := value{get: cel.Name("object"), selects: "$"}
	if p.list != "" {
		v = value{get: cel.Name("item"), selects: "@"}
	}
	for _, key := range p.keys {
		v = v.field(key)
	}
	return v
}

func (p mutatorPlace) and(test cel.Expr) mutatorPlace {
	p.when = cel.And(p.when, test)
	return p
}

func (c *conversion) mutator(source node, out *Policy) {
	spec := source.get("spec").only("applyTo match location parameters")
	d := &draft{at: spec, name: source.name(), policy: source.name()}
	d.Type, d.FailurePolicy = v1beta1.TypePatch, v1beta1.Ignore // as Gatekeeper's mutating webhook is installed
	c.coverKinds(d, mutatorKinds(spec))
	d.gatekeeperMatch(spec.get("match"))
	m := &mutator{d: d, steps: spec.get("location").location(), tests: map[int]bool{}}
	parameters := spec.get("parameters")
	for _, test := range parameters.get("pathTests").items() {
		steps := test.only("subPath condition").get("subPath").location()
		if len(steps) > len(m.steps) || !slices.Equal(steps, m.steps[:len(steps)]) {
			test.get("subPath").refuse("must be a start of the location")
		}
		m.tests[len(steps)] = test.get("condition").required().choice("MustExist", "MustNotExist") == "MustExist"
	}
	switch source.kind() {
	case "ModifySet":
		m.modifySet(parameters.only("operation values pathTests"))
	case "Assign":
		m.assign(parameters.only("assign pathTests").get("assign"), v1beta1.OpAdd)
	default:
		if len(m.steps) != 3 || m.steps[0].field != "metadata" || m.steps[2].field == "" {
			spec.get("location").refuse("must be a label or an annotation")
		}
		m.assign(parameters.only("assign").get("assign"), v1beta1.OpDefault)
	}
	m.walk(mutatorPlace{when: cel.True}, 0)
	if d.Patch == nil {
		parameters.refuse("the mutator can change nothing")
	}
	d.ExecutionTier = c.tierOf(source, m)
	out.drafts = []*draft{d}
}

// mutatorKinds returns what both applyTo and match name.
func mutatorKinds(spec node) (filters []kindFilter) {
	matched := gatekeeperKinds(spec.get("match", "kinds"))
	if spec.kind() == "AssignMetadata" {
		spec.without("applyTo", "an AssignMetadata has no such field")
		return matched
	}
	for _, entry := range spec.get("applyTo").required().items() {
		entry.only("groups versions kinds")
		for _, group := range entry.get("groups").texts() {
			for _, version := range entry.get("versions").texts() {
				for _, kind := range entry.get("kinds").texts() {
					filters = append(filters, kindFilter{group: group, version: version, kind: kind})
				}
			}
		}
	}
	filters = slices.DeleteFunc(filters, func(f kindFilter) bool {
		return hasWildcard(f.group+f.version+f.kind) || !slices.ContainsFunc(matched, func(m kindFilter) bool { return m.covers(f) })
	})
	if len(filters) == 0 {
		spec.get("applyTo").refuse("it spells out no kind that match allows")
	}
	return filters
}

func (m *mutator) assign(assign node, op v1beta1.PatchOp) {
	assign.only("value fromMetadata externalData").without("externalData", "external data providers are not converted")
	v := constant(assign.get("value").value)
	if assign.oneOf("value", "fromMetadata") == "fromMetadata" {
		field := assign.get("fromMetadata").only("field").get("field").required().choice("name", "namespace")
		v = value{get: cel.Name("object.metadata").OptionalField(field).Method("orValue", cel.Text(""))}
	}
	m.created = v.constant
	if v.constant == nil && slices.ContainsFunc(m.steps, func(s locationStep) bool { return s.key != "" && !s.isEveryItem() }) {
		assign.refuse("fromMetadata is not converted below a named item of a list")
	}
	m.operations = func(at mutatorPlace) []v1beta1.PatchOperation {
		if len(at.keys) == 0 {
			op = v1beta1.OpReplace
		}
		return []v1beta1.PatchOperation{withValue(at.operation(op), v)}
	}
}

func (m *mutator) modifySet(parameters node) {
	values := parameters.get("values").only("fromList").get("fromList").required()
	if parameters.get("operation").choice("merge", "prune") == "prune" {
		m.operations = func(at mutatorPlace) []v1beta1.PatchOperation {
			list := at.value()
			kept := list.get.Macro("filter", "x", cel.Not(cel.Compare(cel.Name("x"), "in", cel.Literal(values.value))))
			return []v1beta1.PatchOperation{withValue(at.and(list.present()).operation(v1beta1.OpReplace), value{get: kept})}
		}
		return
	}
	for i, item := range values.items() {
		if slices.ContainsFunc(values.items()[:i], func(earlier node) bool { return doc.Equal(earlier.value, item.value) }) {
			item.refuse("the value is in the list twice")
		}
	}
	m.created = values.value
	m.operations = func(at mutatorPlace) (operations []v1beta1.PatchOperation) {
		for _, item := range values.items() {
			missing := cel.Not(cel.Compare(cel.Literal(item.value), "in", at.value().or(cel.List())))
			operations = append(operations, withValue(at.and(missing).operation(v1beta1.OpAdd, "-"), constant(item.value)))
		}
		return operations
	}
}

// walk adds the operations for the steps from i on.
func (m *mutator) walk(at mutatorPlace, i int) {
	if i == len(m.steps) {
		m.d.Patch = append(m.d.Patch, m.operations(at)...)
		return
	}
	step := m.steps[i]
	mustExist, tested := m.tests[i+1]
	if step.key == "" {
		at.keys = append(slices.Clone(at.keys), step.field)
		if tested {
			here, function, test := at.value(), "isUndefined", cel.Not(at.value().present())
			if mustExist {
				function, test = "isDefined", here.present()
			}
			at = at.and(test)
			at.tests = append(slices.Clone(at.tests), function+"("+here.selects+")")
		}
		m.walk(at, i+1)
		return
	}
	if !tested || mustExist {
		m.walk(at.items(step), i+1)
	}
	if item := m.newItem(i); item != nil {
		has := cel.Compare(value{get: cel.Name("x")}.field(step.key).orNull(), "==", cel.Literal(step.keyValue()))
		missing := cel.Not(at.value().or(cel.List()).Exists("x", has))
		m.d.Patch = append(m.d.Patch, withValue(at.and(missing).operation(v1beta1.OpAdd, "-"), constant(item)))
	}
}

// newItem returns the item that step i creates if the list lacks it, or nil if none is created.
func (m *mutator) newItem(i int) *doc.Value {
	item := m.created
	for j := len(m.steps) - 1; j >= i && item != nil; j-- {
		step := m.steps[j]
		switch {
		case step.isEveryItem() || m.tests[j+1]:
			return nil
		case step.key == "":
			item = doc.NewObject().With(step.field, item)
			continue
		}
		item = doc.NewObject(slices.Concat([]doc.Member{{Key: step.key, Value: step.keyValue()}}, item.Members())...)
		if j > i {
			item = doc.NewList(item)
		}
	}
	return item
}
