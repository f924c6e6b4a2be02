package selector

import (
	"context"
	"math"
	"slices"

	"github.com/PaesslerAG/gval"
	"github.com/PaesslerAG/jsonpath"

	"dragnet/core/doc"
)

// PaesslerAG/jsonpath runs slices, and the indices in a union, as these two fixed programs.
var (
	sliceProgram = program("$[from:to:step]", "from", "to", "step")
	unionProgram = program("$[key]", "key")
)

// program compiles a JSONPath whose variables are the args of the programInput that it runs on.
func program(source string, variables ...string) gval.Evaluable {
	variable := gval.VariableSelector(func(path gval.Evaluables) gval.Evaluable {
		name, _ := path[0].EvalString(context.Background(), nil)
		i := slices.Index(variables, name)
		return func(_ context.Context, input any) (any, error) { return input.(interface{ arg(int) any }).arg(i), nil }
	})
	compiled, err := gval.NewLanguage(jsonpath.Language(), variable).NewEvaluable(source)
	if err != nil {
		panic(err)
	}
	return compiled
}

// programInput shows a node as a jsonpath.Object, and listInput as a jsonpath.Array.
type (
	programInput struct {
		node *node
		args [3]any
	}
	listInput struct{ *programInput }
)

func (in *programInput) arg(i int) any { return in.args[i] }

func (in *programInput) SelectGVal(_ context.Context, key string) (any, error) {
	in.node.env.Context.Budget.Spend(visitSteps)
	return in.node.child(key, true), nil
}

// ForEach serves wildcards and filters, which the programs do not have.
func (*programInput) ForEach(func(string, any)) {}

func (in listInput) Len() int { return in.node.value.Len() }

// run returns nil if the args do not fit the node.
func (in *programInput) run(program gval.Evaluable) any {
	var input any = in
	if in.node.value.Kind() == doc.List {
		input = listInput{in}
	}
	result, _ := program(context.Background(), input)
	return result
}

// slice returns the nodes of a list between bounds.
func (n *node) slice(bounds []expr) []any {
	if n.value.Kind() != doc.List || n.env.Context.Budget.Err() != nil {
		return nil
	}
	in := &programInput{node: n}
	for i, bound := range bounds {
		v, _ := bound.eval(n.env, n) // what fails is undefined
		f, ok := v.Float()
		if !ok {
			return nil
		}
		in.args[i] = index(f)
	}
	members, _ := in.run(sliceProgram).([]any)
	return members
}

func (n *node) unionMember(key expr) *node {
	v, err := key.eval(n.env, n)
	if err != nil || !isScalar(v) {
		return nil
	}
	if v.Kind() == doc.String {
		return n.child(v.Text(), true)
	}
	in := &programInput{node: n, args: [3]any{v.Text()}}
	if f, ok := v.Float(); ok && v.Kind() == doc.Number {
		in.args[0] = index(f)
	}
	member, _ := in.run(unionProgram).(*node)
	return member
}

// index limits a number, as jsonpath's loop over a slice would overflow on larger bounds.
func index(f float64) int { return int(max(min(f, math.MaxInt32), -math.MaxInt32)) }
