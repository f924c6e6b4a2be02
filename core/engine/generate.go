package engine

import (
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/budget"
	"dragnet/core/doc"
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
		if err != nil {
			return nil, fmt.Errorf("spec.generate[%d]: %w", i, err)
		}
		if at := slices.IndexFunc(objects, func(other *doc.Value) bool { return sameObject(object, other) }); at >= 0 {
			objects[at] = overlay(objects[at], object)
		} else {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

func sameObject(a, b *doc.Value) bool { return RefOf(a) == RefOf(b) }

// overlay merges maps key by key. Anything else in top replaces what is in base.
func overlay(base, top *doc.Value) *doc.Value {
	if base.Kind() != doc.Object || top.Kind() != doc.Object {
		return top
	}
	members := slices.Clone(base.Members())
	for _, m := range top.Members() {
		members = append(members, doc.Member{Key: m.Key, Value: overlay(base.Get(m.Key), m.Value)})
	}
	return doc.NewObject(members...)
}
