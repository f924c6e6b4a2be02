package celexpr

import (
	"errors"
	"fmt"
	"slices"

	"cel.dev/cel-go/common/types/ref"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
)

// Variable is a compiled entry of spec.variables.
type Variable struct {
	eval.Variable
	*Expression
	perItem bool
	// position is its place in its Scope, and so in Context.Variables.
	position int
}

// Scope holds the variables that an expression can read.
type Scope []*Variable

// Find returns a variable, or nil.
func (s Scope) Find(name string) *Variable {
	for _, v := range s {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// Names lists the variables.
func (s Scope) Names() (names []string) {
	for _, v := range s {
		names = append(names, v.Name)
	}
	return names
}

// With returns the scope with one more variable.
func (s Scope) With(name string, e *Expression) Scope {
	return append(s, &Variable{eval.Variable{Name: name}, e, e.ItemReads() != nil, len(s)})
}

// Compile parses and checks an expression. Its Reads include those of the variables that it reads.
func (s Scope) Compile(source string, result Result) (*Expression, error) {
	e, err := compiled.Get(source, compile)
	if err != nil {
		return nil, err
	}
	if !result.accepts(e.output) {
		return nil, fmt.Errorf("the expression must give %s, not %s", result, e.output)
	}
	bound := *e
	bound.reads = nil
	for _, keys := range e.reads {
		switch {
		case (keys[0] == Variables || keys[0] == Refs) && len(keys) == 1:
			return nil, errors.New(keys[0] + " must be followed by a name")
		case keys[0] != Variables:
			bound.reads = append(bound.reads, keys)
		case s.Find(keys[1]) == nil:
			return nil, fmt.Errorf("there is no variable %q before this in spec.variables; %s", keys[1], schema.Suggest(keys[1], s.Names()))
		default:
			bound.reads, bound.scope = append(bound.reads, s.Find(keys[1]).reads...), s
		}
	}
	if bound.scope == nil {
		return e, nil
	}
	// Variables that each read the one before twice would otherwise double the list each time.
	slices.SortFunc(bound.reads, slices.Compare)
	bound.reads = slices.Clone(slices.CompactFunc(bound.reads, slices.Equal))
	return &bound, nil
}

// result is worked out once for an object or, if the variable reads that, for an item.
func (v *Variable) result(s *eval.Context) eval.VariableValue {
	for len(s.Variables) <= v.position {
		s.Variables = append(s.Variables, eval.VariableValue{})
	}
	known := s.Variables[v.position]
	if known.Of == &v.Variable && known.Object == s.Object && (!v.perItem || known.Item == s.Item) {
		return known
	}
	result := eval.VariableValue{Of: &v.Variable, Object: s.Object, Item: s.Item, Document: v.evaluateDirectly(s)}
	if result.Document == declined {
		result.Value = v.interpret(s)
	}
	if s.Budget.Err() == nil {
		s.Variables[v.position] = result
	}
	return result
}

// value is the result as cel-go takes it. It may be an error.
func (v *Variable) value(s *eval.Context) ref.Val {
	result := v.result(s)
	if result.Value != nil {
		return result.Value
	}
	return valueOf(result.Document)
}

// Document returns the values of the variables as one map. If any fails, it aborts the budget.
func (s Scope) Document(c *eval.Context) *doc.Value {
	members := make([]doc.Member, len(s))
	for i, v := range s {
		members[i] = doc.Member{Key: v.Name, Value: document(v.value(c), c)}
	}
	return doc.NewObject(members...)
}
