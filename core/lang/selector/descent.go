package selector

import (
	"context"

	"dragnet/core/doc"
)

// descent is a jsonpath.Object whose members are a node and the containers below it. It stands in
// for jsonpath's own .., whose cost for each node grows with the square of the depth.
type descent struct {
	from *node
	// key, if set, leaves out the containers that lack it.
	key *doc.Value
}

func (descent) SelectGVal(context.Context, string) (any, error) { return nil, nil }

func (d descent) ForEach(visit func(key string, v any)) {
	w := walker{descent: d, visit: visit}
	w.trail = append(w.room[:0], trailStep{node: d.from})
	w.walk(d.from.resolve())
}

// walker makes nodes only for the ways to the containers that it visits, which are mostly few.
type walker struct {
	descent
	visit func(key string, v any)
	// trail leads to the current container.
	trail []trailStep
	room  [8]trailStep
}

type trailStep struct {
	position int
	node     *node
}

func (w *walker) walk(v *doc.Value) {
	budget, members, depth := &w.from.env.Context.Budget, v.Members(), len(w.trail)
	if !budget.Spend(passSteps + len(members)/2) {
		return
	}
	if (w.key == nil || v.Find(w.key.Text()) >= 0) && budget.Spend(visitSteps) {
		w.visit("", w.nodeAt(depth-1).boxed())
	}
	for i := range members {
		if member := members[i].Value; member.IsContainer() {
			w.trail = append(w.trail[:depth], trailStep{position: i})
			w.walk(member)
		}
	}
}

func (w *walker) nodeAt(depth int) *node {
	step := &w.trail[depth]
	if step.node == nil {
		step.node = w.nodeAt(depth-1).member(step.position, true)
	}
	return step.node
}
