package engine

import (
	"cmp"
	"fmt"
	"iter"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/fieldset"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// generate works out what the Generate rules want for the object, once it is stored.
func (e *evaluation) generate() {
	for _, r := range e.find(v1beta1.TypeGenerate, v1beta1.MinTier) {
		a := e.begin(r)
		if len(e.result.Rejections) > 0 {
			if mismatch, _ := r.Scope.Check(&e.scope); runs(mismatch) && e.req.Trace {
				e.record(&a, OutOfScope, "the object is rejected, and so never stored")
			}
			continue
		}
		if !e.match(&a) {
			continue
		}
		if r.GenerateOptions.OnlyNew && r.IsNewerThan(e.input) && !e.countsAsUpdated(r) {
			e.record(&a, Exempt, "the object is older than the rule, whose generateOptions.existing is false")
			continue
		}
		var objects []*doc.Value
		var failure error
		if err := e.within(&a, func() { objects, failure = e.entries(&a) }); err != nil {
			failure = err
		} else {
			e.generated += a.budget.Written()
		}
		if failure == nil && e.generated > budget.Output {
			failure = budget.ErrOutput
		}
		switch {
		case failure != nil:
			e.skip(&a, failure)
		case a.rule.Action != v1beta1.Enforce:
			e.recordGenerated(&a, WouldGenerate, objects)
			e.warn(a.rule, fmt.Sprintf("would generate %d object(s)", len(objects)))
		default:
			e.recordGenerated(&a, Generated, objects)
			e.result.Generated = append(e.result.Generated, objects...)
		}
	}
}

// countsAsUpdated reports whether the rule has existingOnUpdate, and the object was updated after the rule was created.
func (e *evaluation) countsAsUpdated(r *rule.Rule) bool {
	if !r.GenerateOptions.OnUpdate {
		return false
	}
	written := cmp.Or(e.req.LastWritten, fieldset.LastWritten(e.req.Object))
	isUpdate := e.req.Operation == v1beta1.Update && !e.req.Scanning
	return isUpdate || !r.Created.IsZero() && !written.Before(r.Created)
}

func (e *evaluation) recordGenerated(a *attempt, status Status, manifests []*doc.Value) {
	outcome := e.record(a, status, "")
	outcome.Manifests, outcome.ReadSecret = manifests, e.readsSecret(a.rule, a.rule.Facts.Reads)
	for _, manifest := range manifests {
		outcome.Generated = append(outcome.Generated, e.hideGenerated(a.rule, manifest))
	}
}

// wanted is an object, with the entries that it is merged from.
type wanted struct {
	object  *doc.Value
	entries []entryFor
}

// entryFor is an index into spec.generate, and the item of forEach for which that entry is made.
type entryFor struct {
	index int
	item  selector.Item
}

func (e *evaluation) entries(a *attempt) (objects []*doc.Value, err error) {
	var all []wanted
	positions, b := map[Ref]int{}, &e.env.Context.Budget
	for entry := range entriesFor(a) {
		holds, err := a.rule.Generate[entry.index].Holds(&e.env, entry.item)
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d].%w", entry.index, err)
		}
		if !b.Spend(1) {
			return nil, b.Err()
		}
		if !holds {
			continue
		}
		object, err := e.renderEntry(a.rule, entry, nil)
		if at, exists := positions[RefOf(object)]; exists && err == nil {
			all[at].entries = append(all[at].entries, entry)
			all[at].object, err = patch.Merged(all[at].object, object, b)
		} else {
			positions[RefOf(object)] = len(all)
			all = append(all, wanted{object, []entryFor{entry}})
		}
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d]: %w", entry.index, err)
		}
	}
	if e.req.Written != nil && e.env.Context.Budget.Err() == nil {
		return e.keepWrittenValues(a.rule, all)
	}
	for _, w := range all {
		objects = append(objects, w.object)
	}
	return objects, nil
}

// entriesFor yields every entry for each item that matches.
func entriesFor(a *attempt) iter.Seq[entryFor] {
	return func(yield func(entryFor) bool) {
		for _, item := range a.items {
			for index := range a.rule.Generate {
				if !yield(entryFor{index, item}) {
					return
				}
			}
		}
	}
}

func (e *evaluation) renderEntry(r *rule.Rule, which entryFor, draw render.Draw) (*doc.Value, error) {
	entry := &r.Generate[which.index]
	api, served := e.cluster().Kinds().Of(entry.Kind)
	if !served {
		return nil, redact.Public(kube.NotServed(entry.Kind))
	}
	return entry.Render(&e.env, which.item, !api.Namespaced, draw)
}
