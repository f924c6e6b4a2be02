package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"dragnet/core/doc"
	"dragnet/core/kube/marks"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
	"dragnet/core/lang/render"
	"dragnet/core/lang/stable"
	"dragnet/core/rule"
)

// keepSteps is for all the renderings by which a rule's random and clock values are kept, which each have a rule's budget.
const keepSteps = 32 * budget.Steps

// keepWrittenValues returns the objects with the random and clock values that the rule has written before.
func (e *evaluation) keepWrittenValues(r *rule.Rule, all []wanted) (objects []*doc.Value, err error) {
	s, spent := &e.env.Context, 0
	defer func(b budget.Budget, now time.Time) { s.Budget, s.Now = b, now }(s.Budget, s.Now)
	keeper := stable.Keeper{Annotation: marks.ValuesPrefix + marks.Digest([]byte(r.ID())), Written: e.req.Written, Now: s.Now}
	for _, w := range all {
		renderAgain := func(now time.Time, draw render.Draw) (*doc.Value, error) {
			if spent > keepSteps {
				return nil, budget.ErrSteps
			}
			s.Budget, s.Now = budget.Budget{Object: e.input}, now
			object, err := e.renderEntries(r, w.entries, draw)
			spent += s.Budget.Spent()
			return object, cmp.Or(err, s.Budget.Err())
		}
		if slices.ContainsFunc(w.entries, func(entry entryFor) bool { return r.Generate[entry.index].Varies }) {
			w.object, err = keeper.Keep(w.object, renderAgain)
		}
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d]: %w", w.entries[0].index, err)
		}
		objects = append(objects, w.object)
	}
	return objects, nil
}

// renderEntries merges entries that name one object.
func (e *evaluation) renderEntries(r *rule.Rule, entries []entryFor, draw render.Draw) (merged *doc.Value, err error) {
	for _, entry := range entries {
		object, err := e.renderEntry(r, entry, draw)
		if err == nil && merged != nil {
			object, err = patch.Merged(merged, object, &e.env.Context.Budget)
		}
		if err != nil {
			return nil, err
		}
		merged = object
	}
	return merged, nil
}
