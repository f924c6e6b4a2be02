package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/patch"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

// maxVisits bounds the places that are worked out for one rule, to some 20 ms. Real rules have hundreds.
const maxVisits = 100_000

// subject is a rule with its paths followed through the schemas of its kinds.
type subject struct {
	*rule.Rule
	*linter
	// kinds holds those that the rule can match.
	kinds []*kind

	// item is the item of forEach.
	item []place
	// selects holds those of the criteria, exceptions, forEach and operations.
	selects    []*selection
	criteria   []criterion
	operations []*operation
	templates  []template
	values     []value
	misses     []siteMiss
	celFlaws   []celFlaw
	// variables holds the places of what each gives.
	variables map[string][]place
	// wanted is nil until wants is called.
	wanted []want

	visits int
}

// selection is a select with its paths resolved.
type selection struct {
	*selector.Select
	field         string
	paths         []*path
	whole, tested *path
	// criterion is nil for forEach and operations.
	criterion *criterion
}

type path struct {
	*selector.Path
	places []place
}

type criterion struct {
	*rule.Criterion
	field       string
	inException bool
}

type operation struct {
	patch.Outline
	field string
	// places is where its path leads, and leaves are the scalars that it writes.
	places []place
	leaves []leaf
}

type leaf struct {
	site
	places []place
	value  *doc.Value
}

type template struct {
	render.Outline
	field string
	// stored says that its output ends up in an object.
	stored bool
}

// value is that of an operation, or the object of a Generate entry.
type value struct {
	*render.Value
	field string
}

type siteMiss struct {
	site
	miss
	// pointer says that the key is in a JSON pointer.
	pointer bool
}

func newSubject(r *rule.Rule, l *linter) *subject {
	s := &subject{Rule: r, linter: l, kinds: l.kindsOf(r)}
	if r.ForEach != nil {
		for _, p := range s.addSelect("spec.forEach", r.ForEach, nil).results() {
			if !r.ForEach.Branches() && p.form() == schema.List {
				p = p.each()
			}
			s.item = append(s.item, p)
		}
	}
	s.variables = map[string][]place{}
	for i, v := range r.Variables {
		s.variables[v.Name] = s.addCEL(fmt.Sprintf("spec.variables[%d].cel", i), v.Expression, s.item)
	}
	s.addCEL("spec.messageExpression", r.MessageExpression, s.item)
	s.addCriteria("spec.match", r.Match.Criteria, false)
	for i := range r.Exceptions {
		s.addCriteria(fmt.Sprintf("spec.exceptions[%d].match", i), r.Exceptions[i].Match.Criteria, true)
	}
	for i := range r.Lookups {
		namespace, name := r.Lookups[i].Namespace, r.Lookups[i].Name
		s.addTemplate(template{Outline: render.OutlineOf(namespace), field: fmt.Sprintf("spec.refs[%d].namespace", i)}, nil)
		s.addTemplate(template{Outline: render.OutlineOf(name), field: fmt.Sprintf("spec.refs[%d].name", i)}, nil)
		s.addTemplate(template{Outline: render.OutlineOf(s.Lookups[i].SelectorText()), field: fmt.Sprintf("spec.refs[%d].selector", i)}, nil)
	}
	s.addTemplate(template{Outline: render.OutlineOf(r.Message), field: "spec.rejectMessage"}, s.item)
	for i, outline := range r.Patch.Outline() {
		s.addOperation(&operation{Outline: outline, field: fmt.Sprintf("spec.patch[%d]", i)})
	}
	for i := range r.Generate {
		s.addEntry(&r.Generate[i], fmt.Sprintf("spec.generate[%d]", i))
	}
	return s
}

// affords reports whether the rule has work left for so many more places.
func (s *subject) affords(places int) bool {
	s.visits += places + 1
	return !s.partial()
}

// partial reports whether some paths were left unresolved, so that nothing follows from their absence.
func (s *subject) partial() bool { return s.visits > maxVisits }

func (s *subject) addCriteria(field string, criteria []rule.Criterion, inException bool) {
	criteria = slices.SortedFunc(slices.Values(criteria), func(a, b rule.Criterion) int { return a.Index - b.Index })
	for i := range criteria {
		c := criterion{&criteria[i], fmt.Sprintf("%s[%d]", field, i), inException}
		s.criteria = append(s.criteria, c)
		if c.Select != nil {
			s.addSelect(c.field+".select", c.Select, &c)
		}
		s.addCEL(c.field+".cel", c.CEL, s.item)
	}
}

func (s *subject) addSelect(field string, compiled *selector.Select, c *criterion) *selection {
	sel := &selection{Select: compiled, field: field, criterion: c}
	s.selects = append(s.selects, sel)
	outline := compiled.Outline()
	for _, outlined := range outline.Paths {
		p := &path{Path: outlined}
		var misses []miss
		switch {
		case !s.affords(len(s.kinds)):
			return sel
		case p.FromItem:
			p.places, misses = s.follow(s.item, p.Steps, p.Inherited)
		default:
			p.places, misses = s.resolve(p.Steps, p.Inherited)
		}
		s.noteMisses(field, misses, false)
		sel.paths = append(sel.paths, p)
		switch outlined {
		case outline.Whole:
			sel.whole = p
		case outline.Tested:
			sel.tested = p
		}
	}
	return sel
}

// results returns the places of what the select yields, if it is a path.
func (sel *selection) results() []place {
	if sel.whole == nil {
		return nil
	}
	return sel.whole.places
}

func (sel *selection) at(p *path) site { return site{sel.field, Mark{Offset: p.Offset}} }

func (s *subject) noteMisses(field string, misses []miss, pointer bool) {
	for _, m := range misses {
		s.misses = append(s.misses, siteMiss{site{field, Mark{Offset: m.name.Offset, Text: m.name.Text}}, m, pointer})
	}
}

func (s *subject) addTemplate(t template, item []place) {
	s.templates = append(s.templates, t)
	for i, keys := range slices.Concat(t.Target, t.Item) {
		if !s.affords(len(s.kinds)) {
			return
		}
		steps := make([]selector.Step, len(keys))
		for j, key := range keys {
			steps[j].Keys = []selector.Name{{Text: key}}
		}
		var misses []miss
		if i < len(t.Target) {
			_, misses = s.resolve(steps, 0)
		} else {
			_, misses = s.follow(item, steps, 0)
		}
		for _, m := range misses {
			// The key alone may also be the start of a sound one.
			rest := keys[slices.Index(keys, m.name.Text):]
			s.misses = append(s.misses, siteMiss{site: site{t.field, Mark{Text: "." + strings.Join(rest, ".")}}, miss: m})
		}
	}
}

func (s *subject) addOperation(o *operation) {
	s.operations = append(s.operations, o)
	var selected []place
	if o.Select != nil {
		selected = s.addSelect(o.field+".select", o.Select, nil).results()
	}
	s.addTemplate(template{render.OutlineOf(o.Actions...), o.field + ".path", true}, selected)
	s.addCEL(o.field+".when", o.When, selected)
	s.addCEL(o.field+".cel", o.CEL, selected)
	var misses []miss
	switch {
	case !s.affords(len(s.kinds)):
	case o.Relative:
		o.places, misses = s.follow(selected, o.Steps, 0)
	default:
		o.places, misses = s.resolve(o.Steps, 0)
	}
	s.noteMisses(o.field+".path", misses, true)
	if o.Op != v1beta1.OpRemove && o.CEL == nil {
		s.values = append(s.values, value{o.Value, o.field + ".value"})
		s.addTemplate(template{o.Value.Outline(), o.field + ".value", true}, selected)
		o.leaves = s.addValue(nil, o.Value.Sketch(), o.places, o.field+".value", "")
	}
}

func (s *subject) addEntry(e *rule.Entry, field string) {
	s.addCriteria(field+".match", e.Match.Criteria, false)
	s.values = append(s.values, value{e.Object, field + ".object"})
	s.addTemplate(template{e.Object.Outline(), field + ".object", true}, s.item)
	k := s.kindOf(e.Kind)
	s.addValue(nil, e.Object.Sketch(), []place{{kind: k, typ: k.schema()}}, field+".object", "")
}

// addValue appends the leaves of v, which is written to places under the key last.
func (s *subject) addValue(leaves []leaf, v *doc.Value, places []place, field, last string) []leaf {
	if len(places) == 0 || !s.affords(1) {
		return leaves
	}
	if !v.IsContainer() {
		return append(leaves, leaf{site{field, Mark{Text: last, OnKey: true}}, places, v})
	}
	for i, m := range v.Members() {
		step, child := selector.Step{Kind: selector.Each}, field+"["+strconv.Itoa(i)+"]"
		if v.Kind() == doc.Object {
			step, child = selector.Step{Keys: []selector.Name{{Text: m.Key}}}, field+"."+m.Key
		}
		below, misses := s.follow(places, []selector.Step{step}, 0)
		for _, missed := range misses {
			s.misses = append(s.misses, siteMiss{site: site{child, Mark{Text: m.Key, OnKey: true}}, miss: missed})
		}
		leaves = s.addValue(leaves, m.Value, below, child, m.Key)
	}
	return leaves
}
