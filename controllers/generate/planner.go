package generate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/controllers/watch"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// maxWanted bounds the manifests of one system rule, which the leader keeps. 30,000 ordinary objects take a quarter of it.
	maxWanted = 64 << 20
	// maxWantedByTenant is for all the rules of any other namespace, whose authors must not be able to exhaust the
	// memory of a process that the whole cluster depends on.
	maxWantedByTenant = 4 << 20
	// failureRetry is how soon a rule is tried again where it failed, as the cause may send no event.
	failureRetry = time.Minute
)

// planner works out what a rule wants. It evaluates an object again only when that, or something that was read
// for it, has changed.
type planner struct {
	rule *rule.Rule
	// alone holds the rule and no other.
	alone *store.Snapshot
	// current is false if changes may have been missed, so that every object must be evaluated.
	current bool
	// expires is when the rule's next exception ends, or zero.
	expires time.Time

	notes   map[engine.Ref]*note
	readers readers
	// retries holds when to evaluate a subject again in any case.
	retries map[engine.Ref]time.Time
	// wanted is the size of the manifests, which must stay within room.
	wanted, room int
}

// note is what is remembered of an object's last evaluation.
type note struct {
	input  string
	read   []engine.Ref
	size   int
	damper damper
}

// adopt starts over with a version of the rule, which is nil if it wants nothing.
func (p *planner) adopt(r *rule.Rule, systemNamespace string) {
	alone := store.New(systemNamespace)
	if r != nil {
		alone.Put(r)
	}
	*p = planner{rule: r, alone: alone.Snapshot(), notes: map[engine.Ref]*note{}, readers: readers{}, retries: map[engine.Ref]time.Time{}}
}

// next returns when the plan may change with no event, or zero.
func (p *planner) next() time.Time {
	next := p.expires
	for _, at := range p.retries {
		if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	return next
}

// plan returns the verdicts that have changed, and the items that the rule has left on objects.
func (g *Generator) plan(ctx context.Context, r *run, changed, disturbed sets.Set[engine.Ref]) (verdicts map[engine.Ref]*subject, found []itemKey) {
	p, now := &r.planner, time.Now()
	stale := p.readers.of(disturbed)
	for ref, at := range p.retries {
		if !now.Before(at) {
			stale.Insert(ref)
		}
	}
	if !p.current || !p.expires.IsZero() && !now.Before(p.expires) {
		p.current, p.expires = true, nextExpiry(p.rule, now)
		found = r.survey(stale)
	}
	p.room, verdicts = g.roomFor(r), map[engine.Ref]*subject{}
	for ref := range stale.Union(changed) {
		var object *watch.Object
		if c := r.caches[slot{ref.GroupKind(), true}]; c != nil {
			object = c.Get(ref.Namespace, ref.Name)
		}
		key := itemKey{ref, true}
		if object != nil && r.borrows(object) || r.subjects[ref].wanted()[key] != nil {
			found = append(found, key)
		}
		if after, evaluated := g.reconsider(ctx, r, ref, object, stale.Has(ref)); evaluated && !same(r.subjects[ref], after) {
			verdicts[ref] = after
		}
	}
	r.wanted.Store(int64(p.wanted))
	return verdicts, found
}

// roomFor may be off by what the other planners are adding at this moment.
func (g *Generator) roomFor(r *run) int {
	if r.key.Namespace == g.settings.SystemNamespace {
		return maxWanted
	}
	room := maxWantedByTenant
	g.each(func(other *run) {
		if other != r && other.key.Namespace == r.key.Namespace {
			room -= int(other.wanted.Load())
		}
	})
	return room
}

// survey adds to subjects all that there are or were, and returns the objects that the rule made.
func (r *run) survey(subjects sets.Set[engine.Ref]) (made []itemKey) {
	subjects.Insert(slices.Collect(maps.Keys(r.subjects))...).Insert(slices.Collect(maps.Keys(r.planner.notes))...)
	for s, c := range r.caches {
		for _, object := range c.List("") {
			if s.matched {
				subjects.Insert(engine.RefOf(object.Value))
			} else if r.labels(object.Value) {
				made = append(made, itemKey{Ref: engine.RefOf(object.Value)})
			}
		}
	}
	return made
}

func nextExpiry(r *rule.Rule, now time.Time) (next time.Time) {
	for i := 0; r != nil && i < len(r.Exceptions); i++ {
		if until := r.Exceptions[i].Until; until.After(now) && (next.IsZero() || until.Before(next)) {
			next = until
		}
	}
	return next
}

func sameWants(a, b *subject) bool {
	return maps.EqualFunc(a.wanted(), b.wanted(), func(x, y *want) bool { return x.digest == y.digest })
}

func same(a, b *subject) bool {
	return a == b || a != nil && b != nil && a.failure == b.failure && a.exempt == b.exempt && sameWants(a, b)
}

// reconsider evaluates an object, unless nothing that the rule could see has changed. Otherwise its own writes
// would have a rule with a random or clock function write for ever.
func (g *Generator) reconsider(ctx context.Context, r *run, ref engine.Ref, object *watch.Object, force bool) (after *subject, evaluated bool) {
	p, before := &r.planner, r.subjects[ref]
	n, known := p.notes[ref]
	if !known {
		n = &note{}
	}
	api, isMatched := r.kinds.matched[ref.GroupKind()]
	if object == nil || !isMatched {
		p.readers.replace(ref, n.read, nil)
		p.wanted -= n.size
		delete(p.notes, ref)
		delete(p.retries, ref)
		return nil, true
	}
	view := r.asFound(object)
	input := digestOf(view.WithPath([]string{"metadata", "resourceVersion"}, nil).WithPath([]string{"metadata", "generation"}, nil))
	if input == n.input && !force && !object.TooDeep {
		return nil, false
	}
	after, read := g.evaluate(ctx, r, api, view, birthOf(object.Value))
	if object.TooDeep {
		after = &subject{failure: "it is nested too deeply to be read"}
	}
	p.readers.replace(ref, n.read, read)
	p.notes[ref], n.input, n.read = n, input, read

	now, size := time.Now(), after.size()
	retry := now.Add(failureRetry)
	switch {
	case after.holds():
	case size > n.size && p.wanted-n.size+size > p.room:
		after = &subject{failure: fmt.Sprintf("the generated objects are over the limit, which is %d MiB for a system rule and %d MiB for all the rules of another namespace",
			maxWanted>>20, maxWantedByTenant>>20)}
	case known && !sameWants(before, after) && !n.damper.allow(now):
		after, retry = &subject{failure: "what the rule wants keeps changing, so it is held for a while; does it depend on what a rule writes?"}, n.damper.until
	}
	if delete(p.retries, ref); after != nil && after.failure != "" {
		after.wants, p.retries[ref] = before.wanted(), retry
	}
	p.wanted, n.size = p.wanted-n.size+after.size(), after.size()
	return after, true
}

func (s *subject) size() (size int) {
	for _, w := range s.wanted() {
		size += w.manifest.Size()
	}
	return size
}
