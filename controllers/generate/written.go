package generate

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/writer"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

// batchValues is what a batch knows of random and clock values, beyond the targets that are in effect.
type batchValues struct {
	// found is that of changes.
	found map[outputKey]*doc.Value
	// pending holds what the batch wants so far, so that targets which share an object agree.
	pending map[outputKey]desired
	// byTarget lists the rule's stored objects, oldest first, for the kinds that were asked for.
	byTarget map[schema.GroupKind]map[engine.Ref][]*doc.Value
}

func (b *batchValues) noteValues(owner writer.Owner, t *target) {
	for key, d := range t.outputs() {
		if owner.ValuesMark(d.Manifest) == "" {
			continue
		}
		if b.pending == nil {
			b.pending = map[outputKey]desired{}
		}
		b.pending[key] = d
	}
}

// written implements stable.Written for the evaluation of one target. What this process has asked for comes before
// what is stored, so that a value that someone edits or deletes comes back.
type written struct {
	rule   *ruleState
	batch  *batch
	ref    engine.Ref
	object *cluster.Object
}

// Named implements stable.Written.
func (w *written) Named(manifest *doc.Value) (versions []*doc.Value) {
	key := outputKey{engine.RefOf(manifest), engine.RefOf(manifest) == w.ref}
	if found := w.batch.found[key]; found != nil {
		versions = append(versions, found)
	}
	asked := w.askedFor(key)
	for _, d := range asked {
		if w.rule.ValuesMark(d.Manifest) != "" {
			versions = append(versions, d.Manifest)
		}
	}
	if stored := w.stored(key); stored != nil && (len(asked) == 0 || w.rule.ValuesMark(stored) != "") {
		versions = append(versions, stored)
	}
	return versions
}

// basis returns the mark of the stored object that the versions of Named go back to.
func (w *written) basis(key outputKey) string {
	if found := w.batch.found[key]; found != nil {
		return w.rule.ValuesMark(found)
	}
	if asked := w.askedFor(key); len(asked) > 0 {
		return asked[0].Basis
	}
	return w.rule.ValuesMark(w.stored(key))
}

// askedFor returns what the target wanted of an output until now, and then what others want of it.
func (w *written) askedFor(key outputKey) []desired {
	r := w.rule
	if key.fieldsOnly && (r.targets[w.ref] == nil || r.targets[w.ref].uid != w.object.UID) {
		return nil
	}
	asked := []desired{r.targets[w.ref].outputs()[key], w.batch.pending[key]}
	if others := r.wantedBy(key); len(others) > 0 {
		asked = append(asked, r.targets[others[0]].desired[key])
	}
	return slices.DeleteFunc(asked, func(d desired) bool { return d.Desired == nil })
}

// stored returns the cached object if the rule has written it, or nil.
func (w *written) stored(key outputKey) *doc.Value {
	if key.fieldsOnly && w.rule.HasFields(w.object) {
		return w.object.Value
	}
	if c := w.rule.caches[cacheKey{kind: key.GroupKind()}]; c != nil && !key.fieldsOnly {
		if object := c.Get(key.Namespace, key.Name); object != nil && w.rule.Made(object) {
			return object.Value
		}
	}
	return nil
}

// OfKind implements stable.Written. Here what is stored comes first, as it may be another leader's.
func (w *written) OfKind(manifest *doc.Value) []*doc.Value {
	kind := engine.RefOf(manifest).GroupKind()
	if w.batch.byTarget == nil {
		w.batch.byTarget = map[schema.GroupKind]map[engine.Ref][]*doc.Value{}
	}
	if w.batch.byTarget[kind] == nil {
		w.batch.byTarget[kind] = w.rule.storedByTarget(kind)
	}
	objects := slices.Clone(w.batch.byTarget[kind][w.ref])
	for d := range maps.Values(w.rule.targets[w.ref].outputs()) {
		if engine.RefOf(d.Manifest).GroupKind() == kind {
			objects = append(objects, d.Manifest)
		}
	}
	return objects
}

func (r *ruleState) storedByTarget(kind schema.GroupKind) map[engine.Ref][]*doc.Value {
	var objects []*cluster.Object
	if c := r.caches[cacheKey{kind: kind}]; c != nil {
		objects = slices.DeleteFunc(c.List(""), func(object *cluster.Object) bool { return r.ValuesMark(object.Value) == "" })
	}
	created := func(object *cluster.Object) string {
		return object.Value.Get("metadata", "creationTimestamp").Text() + object.Name
	}
	slices.SortFunc(objects, func(a, b *cluster.Object) int { return strings.Compare(created(a), created(b)) })
	byTarget := map[engine.Ref][]*doc.Value{}
	for _, object := range objects {
		target := writer.ProvenanceOf(object.Value).Target
		byTarget[target] = append(byTarget[target], object.Value)
	}
	return byTarget
}
