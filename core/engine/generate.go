package engine

import (
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
)

// generate works out what the Generate rules want for the object, once it is stored.
func (e *evaluation) generate() {
	for _, r := range e.find(v1beta1.TypeGenerate, v1beta1.MinTier) {
		a := e.begin(r)
		if len(e.result.Rejections) > 0 {
			e.record(&a, OutOfScope, "the object is rejected, and so never stored")
			continue
		}
		if !e.match(&a) {
			continue
		}
		var objects []*doc.Value
		var failure error
		if err := e.within(&a, func() { objects, failure = e.entries(&a) }); err != nil {
			failure = err
		} else if e.generated += a.budget.Written(); e.generated > budget.Output {
			failure = budget.ErrOutput
		}
		switch {
		case failure != nil:
			e.skip(&a, failure)
		case r.Action != v1beta1.Enforce:
			e.record(&a, WouldGenerate, "").Generated = objects
			e.warn(r, fmt.Sprintf("would generate %d object(s)", len(objects)))
		default:
			e.record(&a, Generated, "").Generated = objects
			e.result.Generated = append(e.result.Generated, objects...)
		}
	}
}

func (e *evaluation) entries(a *attempt) (objects []*doc.Value, err error) {
	for i := range a.rule.Generate {
		entry := &a.rule.Generate[i]
		if !entry.Holds(&e.env) {
			continue
		}
		object, err := entry.Render(&e.env, e.req.Kinds.ClusterScoped(entry.Kind.GroupKind()))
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
