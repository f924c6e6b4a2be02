package selector

import (
	"context"
	"slices"

	"github.com/PaesslerAG/gval"

	"dragnet/core/doc"
)

// BeginItems says that nothing but Context.Item changes until EndItems. In between, the list in a test
// such as @ in $.a[*].b is collected once, and not for each item.
func (e *Env) BeginItems() {
	e.forget()
	e.inItems = true
}

// EndItems forgets the item, and what was collected since BeginItems.
func (e *Env) EndItems() {
	e.inItems, e.Context.Item = false, nil
	e.forget()
}

func (e *Env) forget() {
	// Clearing a map takes as long as it was ever large.
	const keptInvariants = 8
	if e.searched = nil; len(e.invariants) > keptInvariants {
		e.invariants = nil
	} else if len(e.invariants) > 0 {
		clear(e.invariants)
	}
}

// once has t, which began at token start and does not read @, evaluated once for all the items of a
// filter or of forEach.
func (p *parser) once(t term, start int) term {
	if p.filters > 0 || p.usesItem {
		t.lowered = call(fnOnce, t.lowered)
		for i := start + 1; i < p.at; i++ {
			p.tokens[i].once = true
		}
	}
	return t
}

// repeatedSteps is what the tokens from start on cost for each item of a filter.
func (p *parser) repeatedSteps(start int) (steps int) {
	for _, t := range p.tokens[start:p.at] {
		if !t.once {
			steps += tokenSteps
		}
	}
	return steps
}

func (p *parser) mentionsItem(start int) bool {
	return slices.ContainsFunc(p.tokens[start:p.at], func(t token) bool { return t.is("@") })
}

// invariant keeps the result of part until the select ends, or else until EndItems.
func invariant(part gval.Evaluable) gval.Evaluable {
	if part.IsConst() {
		return part
	}
	return func(c context.Context, root any) (any, error) {
		env := nodeOf(root).env
		if v, known := env.invariants[&part]; known {
			return v, nil
		}
		v, err := evaluate(c, part, root)
		if err == nil {
			if env.invariants == nil {
				env.invariants = map[*gval.Evaluable]*doc.Value{}
			}
			env.invariants[&part] = v
		}
		return v, err
	}
}
