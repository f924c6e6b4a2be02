package selector

import (
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
)

// Most paths are constant keys, and only their value is wanted. Those are followed without the nodes that record the way.

func (p *path) markPlain() {
	// All references together, and the variables, are built anew at each read, so a filter has to keep their value.
	readsRefs := !p.fromItem && len(p.steps) > 0 && p.steps[0].key == eval.RefsKey
	isBuilt := readsRefs && (len(p.steps) == 1 || p.steps[1].key == eval.Variables)
	p.plain, p.keySteps = p.isPlain() && !isBuilt, 0
	for _, s := range p.steps {
		p.keySteps += 1 + len(s.key)/budget.BytesPerStep
	}
}

// follow returns the value of a plain path. item must not stand for $ or $.syntheticRefs, whose keys only nodes know.
func (p *path) follow(env *Env, item *node) *doc.Value {
	v, steps := env.Context.Object, p.steps
	switch {
	case !env.Context.Budget.Spend(p.keySteps):
		return nil
	case p.fromItem:
		v = item.value
	case len(steps) > 0 && steps[0].key == eval.RefsKey:
		v, steps = env.Context.Ref(steps[1].key), steps[2:]
	}
	for i := 0; i < len(steps) && v != nil; i++ {
		v = v.At(positionOf(v, steps[i].key))
	}
	return v
}

// positionOf finds a key or, in a list, an index, which counts from the end if it is negative. It returns -1 for neither.
func positionOf(container *doc.Value, key string) int {
	if container.Kind() != doc.List {
		return container.Find(key)
	}
	index, err := strconv.Atoi(key)
	switch {
	case err != nil:
		return -1
	case index < 0:
		return index + container.Len()
	}
	return index
}
