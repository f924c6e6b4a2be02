package celexpr

import (
	"fmt"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"dragnet/core/lang/pattern"
)

// nodeSteps is what the interpreter takes for a node.
const nodeSteps = 4

// maxPatterns stops compiling an expression that no rule has room for.
const maxPatterns = 40_000

// meter says where an expression spends its budget: at each turn of a loop, and before each call whose work
// depends on its arguments.
type meter struct {
	// steps is the cost of everything outside loops.
	steps       int
	slots       int
	patternSize int
	charges     map[int64]*charge
	// err is the first fault of a constant pattern.
	err error
}

// charge is what happens when one node has been evaluated.
type charge struct {
	steps int
	// slot, unless it is negative, is where the value is kept as an argument of call.
	slot int
	// call is set on the last argument that is evaluated.
	call *call
	// optional is set on the target of orValue. Kubernetes 1.34 lets that be a plain value, and later cel-go does not.
	optional bool
}

type call struct {
	cost     cost
	from, to int
	// constants holds the literal arguments, which are never evaluated.
	constants []ref.Val
	pattern   *pattern.Pattern
}

func newMeter(root ast.NavigableExpr) *meter {
	p := &meter{charges: map[int64]*charge{}}
	ast.PostOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		p.steps += nodeSteps
		switch e.Kind() {
		case ast.ComprehensionKind:
			loop := e.AsComprehension()
			turn := p.charge(loop.LoopStep())
			ast.PostOrderVisit(loop.LoopStep(), ast.NewExprVisitor(func(ast.Expr) { turn.steps += nodeSteps }))
			turn.steps += 2 * nodeSteps
		case ast.CallKind:
			p.addCall(asCall(e))
		}
	}))
	return p
}

func (p *meter) charge(e ast.Expr) *charge {
	if p.charges[e.ID()] == nil {
		p.charges[e.ID()] = &charge{slot: -1}
	}
	return p.charges[e.ID()]
}

func (p *meter) addCall(function string, args []ast.Expr) {
	if function == "orValue" {
		p.charge(args[0]).optional = true
	}
	c := &call{cost: costOf(function), from: p.slots, to: p.slots + len(args), constants: make([]ref.Val, len(args))}
	if c.cost == nil || len(args) == 0 {
		return
	}
	p.slots = c.to
	var last *charge
	for i, arg := range args {
		// A literal stays one, so that cel-go compiles it if it is a pattern.
		if i > 0 && arg.Kind() == ast.LiteralKind {
			c.constants[i] = arg.AsLiteral()
			continue
		}
		last = p.charge(arg)
		last.slot = c.from + i
	}
	last.call = c
	if searches(function) && len(args) > 1 && c.constants[1] != nil && p.err == nil {
		c.pattern, p.err = p.compilePattern(text(c.constants[1]))
	}
}

func (p *meter) compilePattern(source string) (*pattern.Pattern, error) {
	compiled, err := pattern.Compile(source)
	if err != nil {
		return nil, err
	}
	p.patternSize += 2 * compiled.Size() // cel-go compiles a copy of its own
	if p.patternSize > maxPatterns {
		return nil, fmt.Errorf("the patterns are too large: more than %d elements", maxPatterns/2)
	}
	return compiled, nil
}

func (p *meter) decorate(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	t := p.charges[node.ID()]
	if t == nil {
		return node, nil
	}
	if attribute, isAttribute := node.(interpreter.InterpretableAttribute); isAttribute {
		return &meteredAttribute{attribute, meteredNode{node, t}}, nil
	}
	return &meteredNode{node, t}, nil
}

// meteredAttribute stays an attribute. The key in a[f(b)] has the ID of the whole, and cel-go needs it to be one.
type meteredAttribute struct {
	interpreter.InterpretableAttribute
	node meteredNode
}

func (t *meteredAttribute) Eval(vars interpreter.Activation) ref.Val { return t.node.Eval(vars) }

func (t *meteredAttribute) Exec(frame *interpreter.ExecutionFrame) ref.Val { return t.node.Exec(frame) }

type meteredNode struct {
	interpreter.InterpretableV2
	charge *charge
}

func (t *meteredNode) Eval(vars interpreter.Activation) ref.Val {
	return t.spend(vars, t.InterpretableV2.Eval(vars))
}

func (t *meteredNode) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return t.spend(frame, t.InterpretableV2.Exec(frame))
}

func (t *meteredNode) spend(vars interpreter.Activation, v ref.Val) ref.Val {
	if _, isOptional := v.(*types.Optional); t.charge.optional && !isOptional && !types.IsError(v) {
		v = types.OptionalOf(v)
	}
	found, _ := vars.ResolveName(runName)
	r, running := found.(*run)
	if !running {
		return v
	}
	if t.charge.slot >= 0 {
		r.args[t.charge.slot] = v
	}
	if c := t.charge.call; c != nil {
		args := r.args[c.from:c.to]
		for i, constant := range c.constants {
			if constant != nil {
				args[i] = constant
			}
		}
		r.budget.Spend(c.cost(c, args, r.budget))
	}
	if !r.budget.Spend(t.charge.steps) {
		// This is how cel-go stops an evaluation of its own accord.
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: r.budget.Err().Error()})
	}
	return v
}
