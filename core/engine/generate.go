package engine

import (
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
	"dragnet/core/redact"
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

func (e *evaluation) entries(a *attempt) (objects []*doc.Value, err error) {
	for i := range a.rule.Generate {
		entry := &a.rule.Generate[i]
		holds, err := entry.Holds(&e.env)
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d].%w", i, err)
		}
		if !holds {
			continue
		}
		api, served := e.cluster().Kinds().Of(entry.Kind)
		if !served {
			return nil, fmt.Errorf("spec.generate[%d]: %w", i, redact.Public(kube.NotServed(entry.Kind)))
		}
		object, err := entry.Render(&e.env, !api.Namespaced)
		if at := slices.IndexFunc(objects, func(other *doc.Value) bool { return RefOf(other) == RefOf(object) }); at >= 0 {
			objects[at], err = patch.Merged(objects[at], object, &e.env.Context.Budget)
		} else {
			objects = append(objects, object)
		}
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d]: %w", i, err)
		}
	}
	return objects, nil
}
