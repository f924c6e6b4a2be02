package generate

import (
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/rules"
	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
)

// run is the work on one rule. The rule's reconciler fills in what is wanted, and the writers bring that about.
type run struct {
	owner
	key     client.ObjectKey
	ruleUID types.UID
	queues  *queues
	// compiled is the version that is being followed, or nil.
	compiled atomic.Pointer[rule.Rule]
	// wanted is the planner's, for the other rules to read.
	wanted atomic.Int64

	// These belong to the rule's reconciler.
	planner            planner
	counted, unsettled time.Time
	settled            int64 // the generation that has been through all its objects

	// Only the reconciler changes caches, kinds, mode and subjects, so it reads them without the lock.
	mu     sync.Mutex
	caches map[slot]*watch.Cache
	kinds  *kinds
	mode   mode
	// changed holds matched objects that have changed, and disturbed whatever else a rule may have read.
	changed, disturbed sets.Set[engine.Ref]
	// subjects holds the objects that the rule matches, fails on or leaves alone.
	subjects map[engine.Ref]*subject
	items    map[itemKey]*item
	// pending holds the items that a writer has yet to look at, and failing those that are not as wanted.
	pending sets.Set[itemKey]
	failing map[itemKey]trouble

	progress   rules.Progress
	progressOf int64
}

// mode says what the writers may do.
type mode int

const (
	idle mode = iota
	// keeping is for when the rule cannot be evaluated: what was last wanted is kept up, and nothing is removed.
	keeping
	running
	// closing removes all that the rule has made.
	closing
)

// subject is an object that a rule concerns. It is immutable.
type subject struct {
	// wants is what the rule last asked for with success.
	wants map[itemKey]*want
	// failure says why the rule could not be evaluated.
	failure string
	// exempt says that the object is being deleted, or is in a namespace that Dragnet leaves alone.
	exempt bool
}

// holds reports whether what exists for the subject must stay, although it may not be among its wants.
func (s *subject) holds() bool { return s != nil && (s.exempt || s.failure != "") }

// want is a manifest, with its digest.
type want struct {
	manifest *doc.Value
	digest   string
	depth    int
}

// itemKey names a generated object or, if borrowed, the rule's fields on a matched one.
type itemKey struct {
	engine.Ref
	borrowed bool
}

// item is something that the rule wants or has.
type item struct {
	wantedBy sets.Set[engine.Ref]
	// touches tells a writer whether more has happened while it worked.
	touches int
	// memory belongs to the writer that has the item.
	memory memory
}

// trouble is why an item is not as wanted.
type trouble struct {
	reason string
	// subjects are those that it counts against.
	subjects []engine.Ref
}

func newRun(stored *rules.Stored, q *queues) *run {
	key := client.ObjectKeyFromObject(stored)
	return &run{
		owner: ownerOf(key), key: key, ruleUID: stored.UID, queues: q,
		changed: sets.New[engine.Ref](), disturbed: sets.New[engine.Ref](), subjects: map[engine.Ref]*subject{},
		items: map[itemKey]*item{}, pending: sets.New[itemKey](), failing: map[itemKey]trouble{},
	}
}

func (r *run) wake(after time.Duration) { r.queues.rule(r.key, after) }

// touch has a writer look at an item. The caller holds the lock.
func (r *run) touch(key itemKey, p priority) *item {
	it := r.items[key]
	if it == nil {
		it = &item{wantedBy: sets.New[engine.Ref]()}
		r.items[key] = it
	}
	it.touches++
	r.pending.Insert(key)
	r.queues.write(job{r, key}, p)
	return it
}

func (r *run) noticeMade(object *watch.Object) {
	key := itemKey{Ref: engine.RefOf(object.Value)}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.items[key] != nil || r.labels(object.Value) {
		r.touch(key, urgent)
	}
}

func (r *run) noticeMatched(object *watch.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changed.Insert(engine.RefOf(object.Value))
	r.wake(0)
}

func (r *run) noticeRead(ref engine.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disturbed.Insert(ref)
	r.wake(0)
}

// takeNews empties what has changed since the last call.
func (r *run) takeNews() (changed, disturbed sets.Set[engine.Ref]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	changed, disturbed = r.changed, r.disturbed
	r.changed, r.disturbed = sets.New[engine.Ref](), sets.New[engine.Ref]()
	return changed, disturbed
}

// commit takes in new verdicts on subjects, of which nil stands for no match, in one step with the mode. So a
// writer never removes what a subject that comes later in the same pass still wants.
func (r *run) commit(verdicts map[engine.Ref]*subject, found []itemKey, m mode) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A lone change, such as a new namespace, does not wait behind the thousands of a new rule.
	p := urgent
	if len(verdicts) > writers {
		p = bulk
	}
	released := sets.New[engine.Ref]()
	for ref, after := range verdicts {
		before := r.subjects[ref]
		if delete(r.subjects, ref); after != nil {
			r.subjects[ref] = after
		}
		if before.holds() && !after.holds() {
			released.Insert(ref)
		}
		for key := range before.wanted() {
			r.touch(key, p).wantedBy.Delete(ref)
		}
		for key := range after.wanted() {
			r.touch(key, p).wantedBy.Insert(ref)
		}
	}
	for _, key := range found {
		r.touch(key, p)
	}
	if changed := m != r.mode; changed || len(released) > 0 {
		for key, it := range r.items {
			if changed || len(it.wantedBy) == 0 {
				r.touch(key, bulk)
			}
		}
	}
	r.mode = m
}

func (s *subject) wanted() map[itemKey]*want {
	if s == nil {
		return nil
	}
	return s.wants
}
