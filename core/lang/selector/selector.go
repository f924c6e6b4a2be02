// Package selector compiles and runs selects: gval expressions with JSONPath.
//
// A select is first checked and lowered (syntax.go), which is where its errors and its static facts
// come from. gval then supplies precedence and evaluation, and PaesslerAG/jsonpath the wildcards,
// filters, slices and unions, over nodes that know their location (node.go).
package selector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/PaesslerAG/gval"

	"dragnet/core/doc"
	"dragnet/core/lang/intern"
)

// Select is a compiled select. It is safe for concurrent use.
type Select struct {
	source string
	eval   gval.Evaluable
	facts  facts
}

var (
	compiled intern.Table[Select]
	asRooted = strings.NewReplacer("@(", "$(", "@[", "$[")
)

// Compile checks and compiles a select.
func Compile(source string) (*Select, error) { return compiled.Get(source, compile) }

func compile(source string) (*Select, error) {
	lowered, facts, err := lower(source)
	if err != nil {
		return nil, err
	}
	// jsonpath keeps quiet about errors in the steps after @, so those are first tried after $.
	var eval gval.Evaluable
	if rooted := asRooted.Replace(lowered); rooted != lowered {
		_, err = language().NewEvaluable(rooted)
	}
	if err == nil {
		eval, err = language().NewEvaluable(lowered)
	}
	if err != nil {
		// The syntax is sound, so this is about a constant; gval's position is in the lowered text.
		return nil, errors.Unwrap(err)
	}
	return &Select{source: source, eval: eval, facts: facts}, nil
}

// String returns the source.
func (s *Select) String() string { return s.source }

// Weight returns the number of its tokens and pattern elements, which its memory goes with.
func (s *Select) Weight() int { return s.facts.weight }

// Plain reports whether the select is a path of constant keys, and so costs next to nothing.
func (s *Select) Plain() bool { return s.facts.plain }

// Branches reports whether the select is a path with a wildcard, filter, slice, union or descent.
func (s *Select) Branches() bool { return s.facts.branches }

// UsesItem reports whether the select reads the item of forEach.
func (s *Select) UsesItem() bool { return s.facts.usesItem }

// Shared reports whether the select gives the same for every rule: it reads no item, params or lookup.
func (s *Select) Shared() bool { return !s.facts.usesItem && !s.facts.readsOwn }

// Reads returns, for each path from $ in the select, the constant keys that it begins with.
func (s *Select) Reads() [][]string { return s.facts.reads }

// ItemReads is Reads for the paths from @.
func (s *Select) ItemReads() [][]string { return s.facts.itemReads }

// EachReads is ItemReads for the paths from the item of forEach, without those from the items of filters.
func (s *Select) EachReads() [][]string { return s.facts.eachReads }

// Conditions returns what must hold for the select to be true or to have a result.
func (s *Select) Conditions() []Condition { return s.facts.conditions }

// Value returns what the select yields: nil for undefined, and a list for a path that branches.
// The error is a type error, or the budget's.
func (s *Select) Value(env *Env) (*doc.Value, error) {
	shared := !s.facts.plain && s.Shared() && env.Context.Budget.Err() == nil
	if shared {
		if v, ok := env.recall(s.source); ok {
			return v, nil
		}
	}
	result, err := s.run(env)
	if err != nil {
		return nil, err
	}
	v := valueOf(result)
	if err := env.Context.Budget.Err(); err != nil {
		return nil, err
	}
	if shared {
		env.remember(s.source, v)
	}
	return v, nil
}

func (s *Select) run(env *Env) (any, error) {
	root := env.begin()
	if !env.Context.Budget.Spend(s.facts.steps) {
		return nil, env.Context.Budget.Err()
	}
	result, err := s.eval(context.Background(), root)
	if stopped := env.Context.Budget.Err(); stopped != nil {
		return nil, stopped
	}
	return result, err
}

// Item is one result of a select.
type Item struct {
	Value *doc.Value
	// Keys are those that the wildcards and filters took.
	Keys []Key
	// Location leads from the top of the object to Value. It is nil if Value is not part of the object.
	Location []Key
}

// Key is a step into a container.
type Key struct {
	In       *doc.Value
	Position int
}

// IsIndex reports whether the step is into a list.
func (k Key) IsIndex() bool { return k.In.Kind() == doc.List }

// String returns the key, or the index as text.
func (k Key) String() string {
	if k.IsIndex() {
		return strconv.Itoa(k.Position)
	}
	return k.In.Members()[k.Position].Key
}

// Items returns the results in document order. A path that does not branch has at most one, even if
// that is a list, and a select that is false has none.
func (s *Select) Items(env *Env) ([]Item, error) {
	result, err := s.run(env)
	if err != nil {
		return nil, err
	}
	results, branches := result.([]any)
	if !branches {
		results = []any{result}
	}
	items := make([]Item, 0, len(results))
	for _, result := range results {
		if n := nodeOf(result); n != nil {
			items = append(items, n.item())
		} else if v := valueOf(result); holds(v) {
			items = append(items, Item{Value: v})
		}
	}
	if s.facts.reorders {
		slices.SortStableFunc(items, func(a, b Item) int {
			return slices.CompareFunc(a.Location, b.Location, func(a, b Key) int { return a.Position - b.Position })
		})
	}
	return items, env.Context.Budget.Err()
}

func typeError(operation string, operands ...*doc.Value) error {
	kinds := operands[0].Kind().String()
	if len(operands) > 1 {
		kinds += " and " + operands[1].Kind().String()
	}
	return fmt.Errorf("%s does not apply to %s", operation, kinds)
}
