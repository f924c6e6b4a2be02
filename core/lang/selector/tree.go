package selector

import "dragnet/core/doc"

// expr is a node of the syntax tree: a constant, or a *call, *chain, *choice or *path.
// The tree does not change once Compile has returned.
type expr interface {
	// eval returns nil for undefined. item is what @ stands for.
	eval(env *Env, item *node) (*doc.Value, error)
}

// constant is a literal, or a part that was evaluated at compile time.
type constant struct {
	value *doc.Value
	// offset is where a literal stands in the source.
	offset int32
}

// call is a function, a prefix operator, or a list or map literal.
type call struct {
	function *function
	args     []expr
	// invariant says that it is evaluated once for all the items of a filter or of forEach.
	invariant bool
}

// chain is operands with operators of one precedence between them, which apply from left to right.
// It is flat, so that the depth of the tree goes with the nesting of a select and not with its length.
type chain struct {
	operands  []expr
	operators []*operator
}

// choice is a condition, the value if it holds, and the value if it does not.
type choice [3]expr

// path leads from $, or from @ if fromItem is set, to one value or to a list of results.
type path struct {
	steps                         []step
	offset                        int32
	fromItem, branches, invariant bool
	// tested says that the path branches where a yes or no is asked for. It then yields whether any result holds.
	tested bool
	// plain is set for a path of constant keys that names its reference, if it reads any. Following it takes keySteps.
	plain    bool
	keySteps int
}

type step struct {
	kind   stepKind
	offset int32
	// cost is what a filter's test takes from the budget for each item.
	cost int32
	key  string
	// args holds a computed key, a filter's test, the keys of a union, or the three bounds of a slice.
	args []expr
}

type stepKind uint8

// In the args of a step, @ is the container, except in an itemKeyStep and a filterStep.
const (
	keyStep      stepKind = iota // .name or ["name"]
	itemKeyStep                  // [@.name], where @ is the same as around the path
	computedStep                 // [length(@) - 1]
	descentStep                  // .., which another step always follows
	wildcardStep                 // [*]
	filterStep                   // [? test], where @ is each member
	sliceStep                    // [from:to:step]
	unionStep                    // [a, b]
)

func (k stepKind) branches() bool { return k >= descentStep }

func (k stepKind) captures() bool { return k > descentStep }

// operandsOf returns the children of anything but a path, whose children are the args of its steps.
func operandsOf(x expr) []expr {
	switch x := x.(type) {
	case *call:
		return x.args
	case *chain:
		return x.operands
	case *choice:
		return x[:]
	}
	return nil
}

// constantOf returns the value of a constant, and otherwise nil.
func constantOf(x expr) *doc.Value {
	c, _ := x.(constant)
	return c.value
}

func isScalar(v *doc.Value) bool { return v.IsSet() && !v.IsContainer() }

// stepTo returns the step that follows one key.
func stepTo(key expr, offset int32) step {
	if v := constantOf(key); isScalar(v) {
		return step{key: v.Text(), offset: offset}
	}
	return step{kind: computedStep, args: []expr{key}, offset: offset}
}
