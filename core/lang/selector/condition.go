package selector

import (
	"slices"
	"strconv"
	"strings"

	"dragnet/core/lang/intern"
)

// maxFilterDepth bounds the steps before a filter that gives conditions, as each of them repeats those steps.
const maxFilterDepth = 16

// Condition is something that must hold for a select to be true or to have a result. It lets the
// store pass over rules that cannot match, and the registration leave out their kinds.
type Condition struct {
	// Path has only constant keys, wildcards and descents. Its String is the same however the select spells them.
	Path *Select
	// Whole says that Path does not branch, and that its value counts as one result even if it is a list.
	Whole bool
	// A result of Path equals one of Values, or, if there are none, matches Pattern.
	Values  []string
	Pattern string
}

// Conditions returns what must hold for the select to be true or to have a result. The caller must not change them.
func (s *Select) Conditions() []Condition {
	s.conditionsOnce.Do(func() { s.conditions = s.findConditions() })
	return s.conditions
}

func (s *Select) findConditions() []Condition {
	p, ok := s.tree.(*path)
	if !ok {
		return conditionsOf(s.tree, &path{fromItem: true})
	}
	if p.mayChooseRefs() {
		return nil
	}
	// items leads to all that a filter chooses from, and to more: a wildcard stands for each step that chooses.
	items := &path{fromItem: p.fromItem}
	var conditions []Condition
	for _, current := range p.steps[:min(len(p.steps), maxFilterDepth)] {
		wider := step{kind: current.kind, key: current.key}
		if current.args != nil {
			wider.kind = wildcardStep
		}
		items.steps = append(items.steps, wider)
		items.branches = items.branches || wider.kind.branches()
		if current.kind == filterStep {
			conditions = append(conditions, conditionsOf(current.args[0], items)...)
		}
	}
	return conditions
}

// conditionsOf returns what must hold for x to be true, where items leads to what @ stands for.
func conditionsOf(x expr, items *path) (conditions []Condition) {
	c, ok := x.(*chain)
	if !ok {
		return nil
	}
	switch op := c.operators[0]; {
	case op.precedence == logicalAnd:
		for _, operand := range c.operands {
			conditions = append(conditions, conditionsOf(operand, items)...)
		}
	case op.precedence == logicalOr:
		conditions = conditionsOf(c.operands[0], items)
		for _, operand := range c.operands[1:] {
			conditions = either(conditions, conditionsOf(operand, items))
		}
	case len(c.operators) == 1:
		return compared(c.operands[0], op, c.operands[1], items)
	}
	return conditions
}

func compared(left expr, op *operator, right expr, items *path) []Condition {
	if op.symbol == "==" && !isVariable(left) {
		left, right = right, left
	}
	p, ok := left.(*path)
	if !ok || !p.isPlain() {
		return nil
	}
	var c Condition
	switch v := constantOf(right); {
	case op.symbol == "==" && isScalar(v):
		c.Values = []string{v.Text()}
	case op.symbol == "in" && v.Len() > 0:
		for _, m := range v.Members() {
			if !isScalar(m.Value) {
				return nil
			}
			c.Values = append(c.Values, m.Value.Text())
		}
	case op.symbol == "=~" && op.pattern != nil:
		c.Pattern = op.pattern.String()
	default:
		return nil
	}
	if !p.fromItem {
		items = &path{}
	}
	c.Path = selectOf(&path{fromItem: items.fromItem, branches: items.branches, steps: slices.Concat(items.steps, p.steps)})
	c.Whole = !items.branches
	return []Condition{c}
}

// either keeps the paths that both alternatives compare with values.
func either(left, right []Condition) (both []Condition) {
	for _, a := range left {
		i := slices.IndexFunc(right, func(b Condition) bool { return b.Path.source == a.Path.source && b.Values != nil })
		if a.Values != nil && i >= 0 {
			a.Values = append(a.Values, right[i].Values...)
			both = append(both, a)
		}
	}
	return both
}

// PathOf returns the select that follows constant keys from $.
func PathOf(keys ...string) *Select {
	p := &path{steps: make([]step, len(keys))}
	for i, key := range keys {
		p.steps[i].key = key
	}
	return selectOf(p)
}

// derived holds the selects that have no source, by their canonical spelling.
var derived intern.Table[Select]

// selectOf returns the select of a path of constant keys, wildcards and descents.
func selectOf(p *path) *Select {
	s, _ := derived.Get(p.canonical(), func(spelling string) (*Select, error) {
		p.markPlain()
		tokens := 2 + 2*len(p.steps)
		return &Select{source: spelling, tree: p, facts: factsOf(p), tokens: tokens, weight: tokens}, nil
	})
	return s
}

// canonical spells a path of constant keys, wildcards and descents. The text only names the path, and is never parsed.
func (p *path) canonical() string {
	const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
	text := append(make([]byte, 0, 128), '$')
	if p.fromItem {
		text[0] = '@'
	}
	for i, s := range p.steps {
		switch {
		case s.kind == descentStep:
			text = append(text, ".."...)
		case s.kind == wildcardStep:
			text = append(text, "[*]"...)
		case i > 0 && p.steps[i-1].kind == descentStep:
			text = append(text, s.key...)
		case s.key != "" && s.key[0] > '9' && strings.TrimLeft(s.key, nameLetters) == "":
			text = append(append(text, '.'), s.key...)
		default:
			text = append(strconv.AppendQuote(append(text, '['), s.key), ']')
		}
	}
	return string(text)
}
