package selector

import "dragnet/core/doc"

// What it costs to take a member in a step that branches, and to pass a container in a descent.
const (
	visitSteps = 12
	passSteps  = 2
)

// find returns the nodes that the path leads to. They are valid until the next evaluation.
// In a path that branches, an error only drops the result that it belongs to.
func (p *path) find(env *Env, item *node) ([]*node, error) {
	from := env.root
	if p.fromItem {
		from = item
	}
	first := len(env.found)
	err := env.walk(from, p.steps, item)
	found := env.found[first:]
	env.found = env.found[:first]
	if p.branches {
		return found, nil
	}
	return found, err
}

// walk adds to e.found what steps lead to from n. The error is that of a computed key before the first branch.
func (e *Env) walk(n *node, steps []step, item *node) error {
	for i := 0; i < len(steps) && n != nil; i++ {
		s := &steps[i]
		if s.kind.branches() {
			e.branch(n, s, steps[i+1:])
			return nil
		}
		key := s.key
		if s.kind == computedStep {
			item = n // no itemKeyStep follows a computedStep
		}
		if s.kind != keyStep {
			v, err := s.args[0].eval(e, item)
			if err != nil || !isScalar(v) {
				e.passOver(err)
				return err
			}
			key = v.Text()
		}
		if !e.Context.Budget.Scan(len(key)) {
			return nil
		}
		n = n.child(key, false)
	}
	if n != nil {
		e.found = append(e.found, n)
	}
	return nil
}

// branch walks rest from each member of n that s takes.
func (e *Env) branch(n *node, s *step, rest []step) {
	switch s.kind {
	case descentStep:
		if n.role == roleRoot {
			n = e.newNode(node{value: n.value, role: roleObject})
		}
		if rest[0].kind != keyStep || e.hasKeyBelow(n.resolve(), rest[0].key) {
			e.descend(n, rest)
		}
	case sliceStep:
		for _, member := range n.slice(s.args) {
			if e.Context.Budget.Spend(visitSteps) {
				_ = e.walk(member.(*node), rest, nil)
			}
		}
	case unionStep:
		for i := 0; i < len(s.args) && e.Context.Budget.Spend(visitSteps); i++ {
			_ = e.walk(n.unionMember(s.args[i]), rest, nil)
		}
	default:
		for i, count := 0, n.resolve().Len(); i < count && e.Context.Budget.Spend(visitSteps+int(s.cost)); i++ {
			member := n.member(i, true)
			if s.kind == filterStep {
				if v, err := s.args[0].eval(e, member); err != nil || !holds(v) {
					e.passOver(err)
					continue
				}
			}
			_ = e.walk(member, rest, nil)
		}
	}
}

// descend walks rest from n and from each container below it.
func (e *Env) descend(n *node, rest []step) {
	budget, members := &e.Context.Budget, n.resolve().Members()
	if !budget.Spend(passSteps + len(members)/2) {
		return
	}
	if next := &rest[0]; (next.kind != keyStep || n.value.Find(next.key) >= 0) && budget.Spend(visitSteps) {
		_ = e.walk(n, rest, nil)
	}
	for i := range members {
		if members[i].Value.IsContainer() {
			used, found := e.used, len(e.found)
			e.descend(n.member(i, true), rest)
			if len(e.found) == found {
				e.used = used // no result refers to these nodes
			}
		}
	}
}

// hasKeyBelow is several times quicker than descend, which mostly looks for a key that is not there.
func (e *Env) hasKeyBelow(v *doc.Value, key string) bool {
	found, visited := v.HasKeyBelow(key)
	return e.Context.Budget.Spend(visited/2) && found
}
