package generate

import (
	"context"
	"fmt"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/writer"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

// reevaluate evaluates an object, unless nothing that the rule could see has changed. Otherwise its own writes
// would have a rule with a random or clock function write for ever.
func (r *ruleState) reevaluate(ctx context.Context, ref engine.Ref, object *cluster.Object, b *batch) *target {
	p, before := &r.planner, r.targets[ref]
	last, known := p.evaluations[ref]
	if !known {
		last = &evaluation{}
	}
	api, isMatched := r.kinds.matched[ref.GroupKind()]
	if object == nil || !isMatched {
		p.dependents.replace(ref, last.dependencies, nil)
		p.bytes -= last.bytes
		delete(p.evaluations, ref)
		delete(p.retries, ref)
		return nil
	}
	original, own := r.Original(object), r.isOwn(ref, object)
	unversioned := original.With("metadata", original.Get("metadata").Without("resourceVersion").Without("generation"))
	input := writer.Digest(doc.NewList(unversioned, doc.NewBool(own)))
	if input == last.inputDigest && !b.stale.Has(ref) && !object.TooDeep {
		return before
	}
	if p.rule != nil && p.rule.GenerateOptions.OnUpdate {
		last.updates.observe(unversioned, object.Written)
	}
	reads := &recorder{Cluster: r.controller.cluster, kinds: r.kinds.served}
	var after *target
	if !own {
		after = r.evaluate(ctx, api, original, writer.ProvenanceOf(object.Value), last.updates.latest, reads, &written{r, b, ref, object})
	} else if len(r.wantedBy(outputKey{Ref: ref})) == 0 {
		// Its marks may be forged, which must not cost it what it has.
		after = &target{exempt: true}
	}
	p.dependents.replace(ref, last.dependencies, reads.objects)
	p.evaluations[ref], last.inputDigest, last.dependencies = last, input, reads.objects

	retry := time.Now().Add(failureRetry)
	switch {
	case object.TooDeep:
		after = &target{failure: "it is nested too deeply to be read"}
	case after.keepsOutputs():
	case after.bytes() > last.bytes && p.bytes-last.bytes+after.bytes() > p.maxBytes:
		after = &target{failure: fmt.Sprintf("the generated objects are over the limit, which is %d MiB for a system rule "+
			"and %d MiB for all the rules of another namespace", maxDesiredBytes>>20, maxTenantBytes>>20)}
	case known && !sameOutputs(before, after) && !last.backoff.allow(time.Now()):
		after = &target{failure: "what the rule wants keeps changing, so it is held for a while; does it depend on what a rule writes?"}
		retry = last.backoff.until
	}
	delete(p.retries, ref)
	if after != nil && after.failure != "" {
		after.desired, p.retries[ref] = before.outputs(), retry
	}
	if after != nil {
		after.uid, after.orphans = object.UID, targetOrphans(object.Value)
	}
	b.noteValues(r.Owner, after)
	p.bytes += after.bytes() - last.bytes
	last.bytes = after.bytes()
	return after
}

// isOwn reports whether the rule made an object, and so does not match it. Marks that it cannot have written do not count.
func (r *ruleState) isOwn(ref engine.Ref, object *cluster.Object) bool {
	if writer.ProvenanceOf(object.Value).Rule != r.ID {
		return false
	}
	return r.HasAllMarks(object) && r.caches[cacheKey{kind: ref.GroupKind()}] != nil || len(r.wantedBy(outputKey{Ref: ref})) > 0
}

func (t *target) bytes() (size int) {
	for _, d := range t.outputs() {
		size += d.Manifest.Size()
	}
	return size
}

// evaluate runs the rule on one object.
func (r *ruleState) evaluate(
	ctx context.Context, api kube.API, object *doc.Value, made writer.Provenance, updated time.Time,
	reads *recorder, earlier *written,
) *target {
	c, ref := r.controller, engine.RefOf(object)
	var namespace *doc.Value
	if ref.Namespace != "" {
		namespace = c.cluster.CachedNamespace(ref.Namespace)
		reads.objects = append(reads.objects, engine.Ref{Kind: kube.NamespaceKind.Kind, Name: ref.Namespace})
	} else if api.Resource == kube.Namespaces {
		namespace = object
	}
	leftAlone := c.settings.Excludes(api.Resource, ref.Namespace, ref.Name) != "" || guard.OptedOut(namespace)
	if leftAlone || guard.Terminating(object) || guard.Terminating(namespace) || ref.Namespace != "" && namespace == nil {
		return &target{exempt: true}
	}
	result := engine.Evaluate(ctx, r.planner.snapshot, &engine.Request{
		Operation: v1beta1.Create, Namespace: ref.Namespace, Resource: api.Resource, Object: object,
		Cluster: reads, Generate: true, Written: earlier, LastWritten: updated, Now: time.Now(),
	})
	if len(result.Outcomes) == 0 || result.Outcomes[0].Status == engine.Exempt && result.Outcomes[0].Exception != nil {
		return nil
	}
	outcome := &result.Outcomes[0]
	if outcome.Status == engine.Failed {
		return &target{failure: outcome.Reason}
	}
	// What exists stays under an exception that says Warn or Audit, as under such a rule. It also stays for an object that
	// is older than the rule, which after a restore from a backup they all may be.
	if outcome.Exception != nil || outcome.Status == engine.Exempt {
		return &target{exempt: true}
	}
	t := &target{desired: make(map[outputKey]desired, len(outcome.Manifests))}
	for i, manifest := range outcome.Manifests {
		key := outputKey{engine.RefOf(manifest), engine.RefOf(manifest) == ref}
		if !key.fieldsOnly && made.Depth >= maxDepth {
			return &target{failure: fmt.Sprintf("the object ends a chain of %d generated objects, which is the limit", maxDepth)}
		}
		manifest = kube.WithoutStringData(manifest)
		if !key.fieldsOnly {
			manifest = writer.AsApplied(manifest)
		}
		want := &writer.Desired{Manifest: manifest, Digest: writer.Digest(manifest), Depth: made.Depth + 1}
		if r.ValuesMark(manifest) != "" {
			want.Basis = earlier.basis(key)
		}
		t.desired[key] = desired{want, engine.RefOf(outcome.Generated[i])}
	}
	return t
}
