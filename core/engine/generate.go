package engine

import (
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
	"dragnet/core/lang/render"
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
		case r.Action != v1beta1.Enforce:
			e.recordGenerated(&a, WouldGenerate, objects)
			e.warn(r, fmt.Sprintf("would generate %d object(s)", len(objects)))
		default:
			e.recordGenerated(&a, Generated, objects)
			e.result.Generated = append(e.result.Generated, objects...)
		}
	}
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
	entries []int
}

func (e *evaluation) entries(a *attempt) (objects []*doc.Value, err error) {
	var all []wanted
	for i := range a.rule.Generate {
		holds, err := a.rule.Generate[i].Holds(&e.env)
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d].%w", i, err)
		}
		if !holds {
			continue
		}
		object, err := e.renderEntry(a.rule, i, nil)
		at := slices.IndexFunc(all, func(other wanted) bool { return RefOf(other.object) == RefOf(object) })
		if at >= 0 && err == nil {
			all[at].entries = append(all[at].entries, i)
			all[at].object, err = patch.Merged(all[at].object, object, &e.env.Context.Budget)
		} else {
			all = append(all, wanted{object, []int{i}})
		}
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d]: %w", i, err)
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

func (e *evaluation) renderEntry(r *rule.Rule, i int, draw render.Draw) (*doc.Value, error) {
	entry := &r.Generate[i]
	api, served := e.cluster().Kinds().Of(entry.Kind)
	if !served {
		return nil, redact.Public(kube.NotServed(entry.Kind))
	}
	return entry.Render(&e.env, !api.Namespaced, draw)
}
