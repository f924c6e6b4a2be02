package selector

import "dragnet/core/doc"

func (c constant) eval(*Env, *node) (*doc.Value, error) { return c.value, nil }

func (c *call) eval(env *Env, item *node) (*doc.Value, error) {
	if c.invariant {
		return env.once(c, item, c.apply)
	}
	return c.apply(env, item)
}

func (c *call) apply(env *Env, item *node) (*doc.Value, error) {
	first := len(env.args)
	defer func() { env.args = env.args[:first] }()
	for _, arg := range c.args {
		v, err := arg.eval(env, item)
		if err != nil {
			return nil, err
		}
		if steps := c.function.steps; steps > 0 && !env.Context.Budget.Spend(steps/len(c.args)+v.Size()/max(c.function.bytesPerStep, 1)) {
			return nil, env.Context.Budget.Err()
		}
		env.args = append(env.args, v)
	}
	result, err := c.function.call(env.args[first:], &env.Context.Budget)
	if err == nil {
		env.noteResult(c.function, env.args[first:], result)
	}
	return result, err
}

func (c *chain) eval(env *Env, item *node) (*doc.Value, error) {
	if c.isLogical() {
		return c.decide(env, item)
	}
	left, err := c.operands[0].eval(env, item)
	if err != nil {
		return nil, err
	}
	for i, op := range c.operators {
		if op.precedence == coalescing && holds(left) {
			return left, nil
		}
		right, err := c.operands[i+1].eval(env, item)
		if err != nil {
			return nil, err
		}
		// The operators from comparisons on read the text of both sides.
		if op.precedence >= comparison && !env.Context.Budget.Scan(len(left.Text())+len(right.Text())) {
			return nil, env.Context.Budget.Err()
		}
		left, err = op.apply(env, left, right)
		if err != nil {
			return nil, err
		}
	}
	return left, nil
}

func (c *choice) eval(env *Env, item *node) (*doc.Value, error) {
	chosen, err := c.choose(env, item)
	if err != nil {
		return nil, err
	}
	return chosen.eval(env, item)
}

func (c *choice) choose(env *Env, item *node) (expr, error) {
	condition, err := c[0].eval(env, item)
	if holds(condition) {
		return c[1], err
	}
	return c[2], err
}

func (p *path) eval(env *Env, item *node) (*doc.Value, error) {
	if p.plain && (!p.fromItem || item.role != roleRoot && item.role != roleRefs) {
		return p.follow(env, item), nil
	}
	if p.invariant {
		return env.once(p, item, p.value)
	}
	return p.value(env, item)
}

func (p *path) value(env *Env, item *node) (*doc.Value, error) {
	// A value does not refer to the nodes that led to it, so their memory is free again afterwards.
	defer func(used int) { env.used = used }(env.used)
	found, err := p.find(env, item)
	switch {
	case p.tested:
		return doc.NewBool(p.anyHolds(found)), nil
	case p.branches:
		results := make([]doc.Member, len(found))
		for i, n := range found {
			results[i].Value = n.resolve()
		}
		return doc.ListOf(results), nil
	case len(found) == 0:
		return nil, err
	}
	return found[0].resolve(), nil
}
