package generate

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/writer"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// maxDesiredBytes bounds the manifests of one system rule, which the leader keeps. 30,000 ordinary objects take a quarter of it.
	maxDesiredBytes = 64 << 20
	// maxTenantBytes is for all the rules of any other namespace, whose authors must not be able to exhaust the
	// memory of a process that the whole cluster depends on.
	maxTenantBytes = 4 << 20
	// failureRetry is how soon a rule is tried again where it failed, as the cause may send no event.
	failureRetry = time.Minute
	// maxDepth ends a chain of rules that match each other's objects, and so would never end.
	maxDepth = 5
)

// planner works out what a rule wants. It evaluates an object again only when that, or something that was read
// for it, has changed.
type planner struct {
	rule *rule.Rule
	// snapshot holds the rule and no other.
	snapshot *store.Snapshot
	// upToDate is false if changes may have been missed, so that every object must be evaluated.
	upToDate bool
	// nextExpiry is when the rule's next exception ends, or zero.
	nextExpiry  time.Time
	evaluations map[engine.Ref]*evaluation
	dependents  dependents
	// retries holds when to evaluate an object again in any case.
	retries map[engine.Ref]time.Time
	// bytes is the size of the manifests, which must stay within maxBytes.
	bytes, maxBytes int
}

// evaluation is what is remembered of an object's last one.
type evaluation struct {
	inputDigest  string
	dependencies []engine.Ref
	bytes        int
	backoff      loopBackoff
}

// newPlanner takes nil for a rule that wants nothing.
func newPlanner(r *rule.Rule, systemNamespace string) planner {
	alone := store.New(systemNamespace)
	if r != nil {
		alone.Put(r)
	}
	return planner{
		rule: r, snapshot: alone.Snapshot(),
		evaluations: map[engine.Ref]*evaluation{}, dependents: dependents{}, retries: map[engine.Ref]time.Time{},
	}
}

// untilNextChange returns how soon the plan may change with no event, or limit.
func (p *planner) untilNextChange(limit time.Duration) time.Duration {
	for _, at := range append(slices.Collect(maps.Values(p.retries)), p.nextExpiry) {
		if !at.IsZero() {
			limit = min(limit, max(time.Until(at), time.Millisecond))
		}
	}
	return limit
}

// plan returns the targets that have changed, and the outputs that were found to exist.
func (r *ruleState) plan(ctx context.Context) (evaluated map[engine.Ref]*target, existing []outputKey) {
	p, now := &r.planner, time.Now()
	changed, dependencies := r.takeChanges()
	stale := p.dependents.of(dependencies)
	for ref, at := range p.retries {
		if !now.Before(at) {
			stale.Insert(ref)
		}
	}
	if !p.upToDate || !p.nextExpiry.IsZero() && !now.Before(p.nextExpiry) {
		p.upToDate, p.nextExpiry = true, nextExpiry(p.rule, now)
		existing = r.listEverything(stale)
	}
	p.maxBytes, evaluated = r.maxBytes(), map[engine.Ref]*target{}
	for ref := range stale.Union(changed) {
		var object *cluster.Object
		if c := r.caches[cacheKey{ref.GroupKind(), true}]; c != nil {
			object = c.Get(ref.Namespace, ref.Name)
		}
		before, fields := r.targets[ref], outputKey{ref, true}
		if object != nil && r.HasFields(object) || before.outputs()[fields].Desired != nil {
			existing = append(existing, fields)
		}
		if after := r.reevaluate(ctx, ref, object, stale.Has(ref)); !sameTarget(before, after) {
			evaluated[ref] = after
		}
	}
	r.desiredBytes.Store(int64(p.bytes))
	return evaluated, existing
}

// maxBytes may be off by what the other rules are adding at this moment.
func (r *ruleState) maxBytes() int {
	if r.key.Namespace == r.controller.settings.SystemNamespace {
		return maxDesiredBytes
	}
	left := maxTenantBytes
	for _, other := range r.controller.allStates() {
		if other != r && other.key.Namespace == r.key.Namespace {
			left -= int(other.desiredBytes.Load())
		}
	}
	return left
}

// listEverything adds to targets all that there are or were, and returns the objects that the rule has generated.
func (r *ruleState) listEverything(targets sets.Set[engine.Ref]) (generated []outputKey) {
	targets.Insert(slices.Collect(maps.Keys(r.targets))...).Insert(slices.Collect(maps.Keys(r.planner.evaluations))...)
	for key, c := range r.caches {
		for _, object := range c.List("") {
			if key.targets {
				targets.Insert(engine.RefOf(object.Value))
			} else if r.HasLabel(object) {
				generated = append(generated, outputKey{Ref: engine.RefOf(object.Value)})
			}
		}
	}
	return generated
}

func nextExpiry(r *rule.Rule, now time.Time) (next time.Time) {
	for i := 0; r != nil && i < len(r.Exceptions); i++ {
		if until := r.Exceptions[i].Until; until.After(now) && (next.IsZero() || until.Before(next)) {
			next = until
		}
	}
	return next
}

func sameOutputs(a, b *target) bool {
	return maps.EqualFunc(a.outputs(), b.outputs(), func(x, y desired) bool { return x.Digest == y.Digest })
}

func sameTarget(a, b *target) bool {
	return a == b || a != nil && b != nil && a.failure == b.failure && a.exempt == b.exempt && sameOutputs(a, b)
}

// reevaluate evaluates an object, unless nothing that the rule could see has changed. Otherwise its own writes
// would have a rule with a random or clock function write for ever.
func (r *ruleState) reevaluate(ctx context.Context, ref engine.Ref, object *cluster.Object, force bool) *target {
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
	original := r.Original(object)
	input := writer.Digest(original.With("metadata", original.Get("metadata").Without("resourceVersion").Without("generation")))
	if input == last.inputDigest && !force && !object.TooDeep {
		return before
	}
	reads := &recorder{Cluster: r.controller.cluster, kinds: r.kinds.served}
	after := r.evaluate(ctx, api, original, writer.ProvenanceOf(object.Value), reads)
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
	p.bytes += after.bytes() - last.bytes
	last.bytes = after.bytes()
	return after
}

func (t *target) bytes() (size int) {
	for _, d := range t.outputs() {
		size += d.Manifest.Size()
	}
	return size
}

// evaluate runs the rule on one object.
func (r *ruleState) evaluate(ctx context.Context, api kube.API, object *doc.Value, made writer.Provenance, reads *recorder) *target {
	c, ref := r.controller, engine.RefOf(object)
	var namespace *doc.Value
	if ref.Namespace != "" {
		namespace = c.cluster.CachedNamespace(ref.Namespace)
		reads.objects = append(reads.objects, engine.Ref{Kind: kube.NamespaceKind.Kind, Name: ref.Namespace})
	} else if api.Resource == kube.Namespaces {
		namespace = object
	}
	leftAlone := c.settings.Excludes(api.Resource, ref.Namespace, ref.Name) != "" || guard.OptedOut(namespace)
	switch {
	case made.Rule == r.ID:
		return nil
	case leftAlone || guard.Terminating(object) || guard.Terminating(namespace) || ref.Namespace != "" && namespace == nil:
		return &target{exempt: true}
	}
	result := engine.Evaluate(ctx, r.planner.snapshot, &engine.Request{
		Operation: v1beta1.Create, Namespace: ref.Namespace, Resource: api.Resource, Object: object,
		Cluster: reads, Generate: true, Now: time.Now(),
	})
	if len(result.Outcomes) == 0 || result.Outcomes[0].Status == engine.Exempt {
		return nil
	}
	outcome := &result.Outcomes[0]
	if outcome.Status == engine.Failed {
		return &target{failure: outcome.Reason}
	}
	t := &target{desired: make(map[outputKey]desired, len(outcome.Manifests))}
	for i, manifest := range outcome.Manifests {
		key := outputKey{engine.RefOf(manifest), engine.RefOf(manifest) == ref}
		if !key.fieldsOnly && made.Depth >= maxDepth {
			return &target{failure: fmt.Sprintf("the object ends a chain of %d generated objects, which is the limit", maxDepth)}
		}
		manifest = withoutStringData(manifest)
		want := &writer.Desired{Manifest: manifest, Digest: writer.Digest(manifest), Depth: made.Depth + 1}
		t.desired[key] = desired{want, engine.RefOf(outcome.Generated[i])}
	}
	return t
}

// withoutStringData turns a Secret's stringData into data, as the API server would. Whoever applied stringData does not
// lose it when data is edited, so that would pass unnoticed.
func withoutStringData(manifest *doc.Value) *doc.Value {
	if kube.KindOf(manifest).GroupKind() != kube.SecretKind {
		return manifest
	}
	for _, m := range manifest.Get("stringData").Members() {
		manifest = manifest.WithPath([]string{"data", m.Key}, doc.NewString(base64.StdEncoding.EncodeToString([]byte(m.Value.Text()))))
	}
	return manifest.Without("stringData")
}
