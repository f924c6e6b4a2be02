// Package selector compiles and runs selects: expressions in gval's syntax, with JSONPath.
//
// A select is parsed once, into a syntax tree (tree.go) whose constant parts are then evaluated (fold.go).
// Everything else is derived from that tree: its value (evaluate.go, walk.go), its results with their
// locations (items.go), what it reads (facts.go), its Conditions and its Outline.
package selector

import (
	"cmp"
	"sync"

	"dragnet/core/doc"
	"dragnet/core/lang/intern"
)

// Select is a compiled select. It is safe for concurrent use.
type Select struct {
	source         string
	tree           expr
	tokens, weight int
	facts          facts

	// conditions are found when first asked for, as only the selects of criteria need them.
	conditions     []Condition
	conditionsOnce sync.Once
}

var compiled intern.Table[Select]

// Compile checks and compiles a select.
func Compile(source string) (*Select, error) { return compiled.Get(source, compile) }

func compile(source string) (*Select, error) {
	tokens, err := tokenize(source)
	if err != nil {
		return nil, err
	}
	p := parser{source: source, tokens: tokens}
	tree, err := p.parse()
	if err != nil {
		return nil, err
	}
	var f folder
	tree = f.fold(tree)
	if f.err != nil {
		return nil, f.err
	}
	s := &Select{source: source, tree: tree, tokens: len(tokens), weight: p.weight, facts: factsOf(tree)}
	markTested(tree, false)
	markInvariants(tree, position{repeated: s.UsesItem()})
	return s, nil
}

// String returns the source, or the canonical spelling of a select from PathOf or Conditions.
func (s *Select) String() string { return s.source }

// Weight returns the number of its tokens and pattern elements, which its memory goes with.
func (s *Select) Weight() int { return s.weight }

// Plain reports whether the select is a path of constant keys, and so costs next to nothing.
func (s *Select) Plain() bool { return s.facts.plain }

// Branches reports whether the select is a path with a wildcard, filter, slice, union or descent.
func (s *Select) Branches() bool { return s.facts.branches }

// EndsInFilter reports whether the select is a path whose results are the items that a filter has let through.
func (s *Select) EndsInFilter() bool { return s.facts.endsInFilter }

// UsesItem reports whether the select reads the item of forEach.
func (s *Select) UsesItem() bool { return s.facts.eachReads != nil }

// Shared reports whether the select gives the same for every rule: it reads no item, params or lookup.
func (s *Select) Shared() bool { return s.facts.shared }

// Reads returns, for each path from $ in the select, the constant keys that it begins with. The path may read
// anything below them. No keys stand for the whole object, without the references. A path whose first key is
// computed, or is a union that could name syntheticRefs, gives {"syntheticRefs"} as well.
func (s *Select) Reads() [][]string { return s.facts.reads }

// ItemReads is Reads for the paths from @.
func (s *Select) ItemReads() [][]string { return s.facts.itemReads }

// EachReads is ItemReads for the paths from the item of forEach, without those from the items of filters.
func (s *Select) EachReads() [][]string { return s.facts.eachReads }

// Value returns what the select yields: nil for undefined, and a list for a path that branches.
// The error is a type error, or the budget's.
func (s *Select) Value(env *Env) (*doc.Value, error) {
	shared := !s.facts.plain && s.Shared() && env.Context.Budget.Err() == nil
	if shared {
		if v, ok := env.recall(s); ok {
			return v, nil
		}
	}
	v, err := s.tree.eval(env, env.begin(s))
	if err := cmp.Or(env.Context.Budget.Err(), err); err != nil {
		return nil, err
	}
	if shared {
		env.remember(s, v)
	}
	return v, nil
}
