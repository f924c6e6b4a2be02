package generate

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/writer"
	"dragnet/core/engine"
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
	// turn is how long a rule is evaluated before others that wait have theirs.
	turn = 20 * time.Millisecond
)

// planner works out what a rule wants. It evaluates an object again only when that, or something that was read
// for it, has changed.
type planner struct {
	rule *rule.Rule
	// snapshot holds the rule and no other.
	snapshot *store.Snapshot
	// upToDate is false if changes may have been missed, so that every object must be evaluated.
	upToDate bool
	// batch is nil unless the last turn has left one unfinished.
	batch *batch
	// nextExpiry is when the rule's next exception ends, or zero.
	nextExpiry  time.Time
	evaluations map[engine.Ref]*evaluation
	dependents  dependents
	// retries holds when to evaluate an object again in any case.
	retries map[engine.Ref]time.Time
	// bytes is the size of the manifests, which must stay within maxBytes.
	bytes, maxBytes int
}

// batch is a set of targets that are evaluated, over as many turns as it takes, and then take effect together.
type batch struct {
	left []engine.Ref
	// stale holds the targets to evaluate even if they have not changed.
	stale sets.Set[engine.Ref]
	// evaluated holds the targets whose result has changed, and existing the outputs that were found to exist.
	evaluated map[engine.Ref]*target
	existing  []outputKey
	batchValues
}

// evaluation is what is remembered of an object's last one.
type evaluation struct {
	inputDigest  string
	dependencies []engine.Ref
	bytes        int
	backoff      loopBackoff
	updates      updateWatch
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

// plan evaluates targets for one turn. It returns nil if some are left for the next.
func (r *ruleState) plan(ctx context.Context) (finished *batch) {
	p, start := &r.planner, time.Now()
	if p.batch == nil || !p.upToDate {
		p.batch = r.newBatch(start)
	} else {
		// The events that came since the first turn have used up their own.
		r.reconcileSoon()
	}
	b := p.batch
	p.maxBytes = r.maxBytes()
	for len(b.left) > 0 {
		r.planTarget(ctx, b.left[0], b)
		b.left = b.left[1:]
		if time.Since(start) > turn {
			break
		}
	}
	r.desiredBytes.Store(int64(p.bytes))
	if len(b.left) > 0 {
		return nil
	}
	p.batch = nil
	return b
}

func (r *ruleState) newBatch(now time.Time) *batch {
	p, changes := &r.planner, r.takeChanges()
	b := &batch{stale: p.dependents.of(changes.dependencies), evaluated: map[engine.Ref]*target{}, found: changes.found}
	for ref, at := range p.retries {
		if !now.Before(at) {
			b.stale.Insert(ref)
		}
	}
	if !p.upToDate || !p.nextExpiry.IsZero() && !now.Before(p.nextExpiry) {
		p.upToDate, p.nextExpiry = true, nextExpiry(p.rule, now)
		b.existing = r.listEverything(b.stale)
	}
	for key, object := range b.found {
		b.stale.Insert(writer.ProvenanceOf(object).Target).Insert(r.wantedBy(key)...)
	}
	b.left = b.stale.Union(changes.targets).UnsortedList()
	return b
}

func (r *ruleState) planTarget(ctx context.Context, ref engine.Ref, b *batch) {
	var object *cluster.Object
	if c := r.caches[cacheKey{ref.GroupKind(), true}]; c != nil {
		object = c.Get(ref.Namespace, ref.Name)
	}
	before, fields := r.targets[ref], outputKey{ref, true}
	if object != nil && r.HasFields(object) || before.outputs()[fields].Desired != nil {
		b.existing = append(b.existing, fields)
	}
	if after := r.reevaluate(ctx, ref, object, b); !sameTarget(before, after) {
		b.evaluated[ref] = after
	}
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

func nextExpiry(r *rule.Rule, now time.Time) time.Time {
	if r == nil {
		return time.Time{}
	}
	return rule.NextExpiry(r.ExceptionsIn(v1beta1.AllNamespaces), now)
}

func sameOutputs(a, b *target) bool {
	return maps.EqualFunc(a.outputs(), b.outputs(), func(x, y desired) bool { return x.Digest == y.Digest })
}

func sameTarget(a, b *target) bool {
	if a == nil || b == nil {
		return a == b
	}
	sameBasis := func(x, y desired) bool { return x.Basis == y.Basis }
	return a.uid == b.uid && a.failure == b.failure && a.exempt == b.exempt && a.orphans == b.orphans &&
		sameOutputs(a, b) && maps.EqualFunc(a.desired, b.desired, sameBasis)
}
