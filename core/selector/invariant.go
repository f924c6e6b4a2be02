package selector

import (
	"context"

	"github.com/PaesslerAG/gval"

	"dragnet/core/doc"
)

// BeginItems says that nothing but Scope.Item changes until EndItems. In between, the list in a test
// such as @ in $.a[*].b is collected once, and not for each item.
func (e *Env) BeginItems() { e.inItems = true }

// EndItems forgets the item, and what was collected since BeginItems.
func (e *Env) EndItems() {
	e.inItems, e.Scope.Item = false, nil
	clear(e.invariants)
}

// invariant evaluates a path that does not read the item of forEach.
func invariant(path gval.Evaluable) gval.Evaluable {
	return func(c context.Context, root any) (any, error) {
		env := nodeOf(root).env
		if v, known := env.invariants[&path]; known {
			return v, nil
		}
		v, err := evaluate(c, path, root)
		if err == nil && env.inItems {
			if env.invariants == nil {
				env.invariants = map[*gval.Evaluable]*doc.Value{}
			}
			env.invariants[&path] = v
		}
		return v, err
	}
}
