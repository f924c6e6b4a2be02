package celexpr

import (
	"fmt"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"dragnet/core/lang/pattern"
)

// nodeSteps is what the interpreter takes for a node.
const nodeSteps = 4

// maxPatterns stops compiling an expression that no rule has room for.
const maxPatterns = 40_000

// plan says where an expression pays: at each turn of a loop, and before each call whose work
// depends on its arguments.
type plan struct {
	// steps is the cost of everything outside loops.
	steps       int
	slots       int
	patternSize int
	itemReads   [][]string
	bindsItem   bool
	tolls       map[int64]*toll
	// err is the first fault of a constant pattern.
	err error
}

// toll is what happens when one node has been evaluated.
type toll struct {
	steps int
	// slot, unless it is negative, is where the value is kept as an argument of call.
	slot int
	// call is set on the last argument that is evaluated.
	call *call
}

type call struct {
	price    price
	from, to int
	// constants holds the literal arguments, which are never evaluated.
	constants []ref.Val
	pattern   *pattern.Pattern
}

func newPlan(root ast.NavigableExpr) *plan {
	p := &plan{tolls: map[int64]*toll{}}
	ast.PostOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		p.steps += nodeSteps
		switch e.Kind() {
		case ast.ComprehensionKind:
			loop := e.AsComprehension()
			p.bindsItem = p.bindsItem || loop.IterVar() == Item || loop.IterVar2() == Item
			turn := p.toll(loop.LoopStep())
			ast.PostOrderVisit(loop.LoopStep(), ast.NewExprVisitor(func(ast.Expr) { turn.steps += nodeSteps }))
			turn.steps += 2 * nodeSteps
		case ast.CallKind:
			p.addCall(e.AsCall())
		}
	}))
	for _, name := range ast.MatchDescendants(root, ast.KindMatcher(ast.IdentKind)) {
		if name.AsIdent() == Item {
			p.itemReads = append(p.itemReads, fieldsAfter(name))
		}
	}
	return p
}

// fieldsAfter returns the fields that are selected from e, one after another, with . or .?.
func fieldsAfter(e ast.NavigableExpr) (fields []string) {
	for parent, ok := e.Parent(); ok; parent, ok = parent.Parent() {
		switch {
		case parent.Kind() == ast.SelectKind:
			fields = append(fields, parent.AsSelect().FieldName())
		case parent.Kind() == ast.CallKind && parent.AsCall().FunctionName() == operators.OptSelect:
			fields = append(fields, text(parent.AsCall().Args()[1].AsLiteral()))
		default:
			return fields
		}
	}
	return fields
}

func (p *plan) toll(e ast.Expr) *toll {
	if p.tolls[e.ID()] == nil {
		p.tolls[e.ID()] = &toll{slot: -1}
	}
	return p.tolls[e.ID()]
}

func (p *plan) addCall(e ast.CallExpr) {
	args := e.Args()
	if e.IsMemberFunction() {
		args = append([]ast.Expr{e.Target()}, args...)
	}
	c := &call{price: priceOf(e.FunctionName()), from: p.slots, to: p.slots + len(args), constants: make([]ref.Val, len(args))}
	if c.price == nil || len(args) == 0 {
		return
	}
	p.slots = c.to
	var last *toll
	for i, arg := range args {
		// A literal stays one, so that cel-go compiles it if it is a pattern.
		if i > 0 && arg.Kind() == ast.LiteralKind {
			c.constants[i] = arg.AsLiteral()
			continue
		}
		last = p.toll(arg)
		last.slot = c.from + i
	}
	last.call = c
	if searches(e.FunctionName()) && len(args) > 1 && c.constants[1] != nil && p.err == nil {
		if c.pattern, p.err = pattern.Compile(text(c.constants[1])); p.err != nil {
			return
		}
		// cel-go compiles a copy of its own.
		if p.patternSize += 2 * c.pattern.Size(); p.patternSize > maxPatterns {
			p.err = fmt.Errorf("the patterns are too large: more than %d elements", maxPatterns/2)
		}
	}
}

func (p *plan) decorate(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if t := p.tolls[node.ID()]; t != nil {
		return &tolled{node, t}, nil
	}
	return node, nil
}

type tolled struct {
	interpreter.InterpretableV2
	toll *toll
}

func (t *tolled) Eval(vars interpreter.Activation) ref.Val {
	return t.charge(vars, t.InterpretableV2.Eval(vars))
}

func (t *tolled) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return t.charge(frame, t.InterpretableV2.Exec(frame))
}

func (t *tolled) charge(vars interpreter.Activation, v ref.Val) ref.Val {
	found, _ := vars.ResolveName(runName)
	r, running := found.(*run)
	if !running {
		return v
	}
	if t.toll.slot >= 0 {
		r.args[t.toll.slot] = v
	}
	if c := t.toll.call; c != nil {
		args := r.args[c.from:c.to]
		for i, constant := range c.constants {
			if constant != nil {
				args[i] = constant
			}
		}
		r.budget.Spend(c.price(c, args, r.budget))
	}
	if !r.budget.Spend(t.toll.steps) {
		// This is how cel-go stops an evaluation of its own accord.
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: r.budget.Err().Error()})
	}
	return v
}
