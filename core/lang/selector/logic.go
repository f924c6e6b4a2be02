package selector

import (
	"cmp"
	"slices"

	"dragnet/core/doc"
)

// holds is the verdict of a filter or a choice: present, and neither false nor null.
func holds(v *doc.Value) bool { return v.IsSet() && (v.Kind() != doc.Bool || v.IsTrue()) }

// truth is how !, && and || see a value. As in gval, 0 and "false" are false too.
func truth(v *doc.Value) bool {
	f, isNumber := v.Float()
	return holds(v) && v.Text() != "false" && v.Text() != "FALSE" && (!isNumber || f != 0)
}

func (c *chain) isLogical() bool {
	level := c.operators[0].precedence
	return level == logicalOr || level == logicalAnd
}

// decide evaluates a chain of || or of &&. As in CEL, the order of the operands does not matter: a type error
// or a doubt counts only if no other operand decides.
func (c *chain) decide(env *Env, item *node) (*doc.Value, error) {
	decisive := c.operators[0].precedence == logicalOr
	var firstError error
	outerDoubt, decided := env.doubt, false
	for _, operand := range c.operands {
		earlierDoubt := env.doubt
		env.doubt = nil
		v, err := operand.eval(env, item)
		switch {
		case err == nil && truth(v) == decisive && env.doubt == nil:
			env.doubt = outerDoubt
			return doc.NewBool(decisive), nil
		case err == nil && truth(v) == decisive:
			decided = true // a later operand may still remove the doubt
		case err != nil && env.Context.Budget.Err() != nil:
			return nil, err
		}
		firstError = cmp.Or(firstError, err)
		env.doubt = cmp.Or(earlierDoubt, env.doubt, asDoubt(err))
	}
	if firstError != nil && !decided {
		return nil, firstError
	}
	return doc.NewBool(decided == decisive), nil
}

// markTested finds the paths in x that branch and stand for a yes or no. asked says that x itself does.
func markTested(x expr, asked bool) {
	switch x := x.(type) {
	case *path:
		x.tested = asked && x.branches
		for _, s := range x.steps {
			for _, arg := range s.args {
				markTested(arg, s.kind == filterStep)
			}
		}
	case *choice:
		markTested(x[0], true)
		markTested(x[1], asked)
		markTested(x[2], asked)
	case *chain:
		for _, operand := range x.operands {
			markTested(operand, x.isLogical())
		}
	case *call:
		for _, arg := range x.args {
			markTested(arg, x.function.test == IsFalse)
		}
	}
}

// anyHolds is the value of a tested path. It is the answer that a criterion gives for the same path.
func (p *path) anyHolds(results []*node) bool {
	return slices.ContainsFunc(results, func(n *node) bool { return holds(n.resolve()) || p.endsInFilter() && n.resolve().IsSet() })
}

func (p *path) endsInFilter() bool {
	return len(p.steps) > 0 && p.steps[len(p.steps)-1].kind == filterStep
}
