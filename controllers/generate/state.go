package generate

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/fairqueue"
	"dragnet/controllers/generate/writer"
	"dragnet/controllers/rules"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
)

// ruleState is the work on one rule. The rule's reconciler fills in what is desired, and the workers bring that about.
type ruleState struct {
	writer.Owner
	controller *Controller
	queues     queues
	key        client.ObjectKey
	uid        types.UID
	// desiredBytes is the planner's, for the other rules to read.
	desiredBytes atomic.Int64
	// readsSecrets says that some version of the rule did, so that any name or error could quote one.
	readsSecrets atomic.Bool

	// These belong to the rule's reconciler. syncedGeneration is the last that has been through all its targets.
	planner                planner
	watchers               struct{ namespaces, lookups, targets, generated *cluster.Watcher }
	lastCounted, busySince time.Time
	syncedGeneration       int64

	// Only the reconciler changes caches, kinds, mode and targets, so it reads them without the lock.
	mu      sync.Mutex
	caches  map[cacheKey]*cluster.Cache
	kinds   *kinds
	mode    mode
	changes changes
	// targets holds the objects that the rule matches, fails on or leaves alone.
	targets map[engine.Ref]*target
	outputs map[outputKey]*output
	// pending holds the outputs that a worker has yet to look at, and failures those that are not as desired.
	pending  sets.Set[outputKey]
	failures map[outputKey]failure
	// options are those of the rule when it was last in effect. made is for sync: Once; see once.go.
	options rule.GenerateOptions
	made    sets.Set[string]
	// progress is for the rule's generation progressOf.
	progress   rules.Progress
	progressOf int64
}

// changes is what has happened since the planner last looked.
type changes struct {
	targets, dependencies sets.Set[engine.Ref]
	// found holds the objects with random or clock values that this process has not written.
	found map[outputKey]*doc.Value
}

func newChanges() changes {
	return changes{sets.New[engine.Ref](), sets.New[engine.Ref](), map[outputKey]*doc.Value{}}
}

// mode says what the workers may do.
type mode int

const (
	paused mode = iota
	// repairOnly is for when the rule cannot be evaluated: what was last desired is kept up, and nothing is removed.
	repairOnly
	active
	// cleanup removes all that the rule has made.
	cleanup
)

// target is what a rule makes of an object. It is immutable, and nil stands for no match.
type target struct {
	// desired is what the rule last asked for with success.
	desired map[outputKey]desired
	// failure says why the rule could not be evaluated.
	failure string
	// exempt says that the object is being deleted, is in a namespace that Dragnet leaves alone, or is left alone by the rule.
	exempt bool
	// orphans says that it is being deleted with --cascade=orphan.
	orphans bool
	uid     types.UID
}

type desired struct {
	*writer.Desired
	// shownName hides a name that came from a Secret.
	shownName engine.Ref
}

// keepsOutputs reports whether what exists for the target must stay, although it may not be desired.
func (t *target) keepsOutputs() bool { return t != nil && (t.exempt || t.failure != "") }

func (t *target) outputs() map[outputKey]desired {
	if t == nil {
		return nil
	}
	return t.desired
}

// outputKey names a generated object or, with fieldsOnly, the rule's fields on a target.
type outputKey struct {
	engine.Ref
	fieldsOnly bool
}

// output is something that the rule wants or has.
type output struct {
	wantedBy sets.Set[engine.Ref]
	// marksTrusted says that the marks on it are taken as true: the rule has wanted it, or it was there when the rule was
	// first evaluated. Marks that turn up otherwise are the work of someone who may update the object.
	marksTrusted bool
	// orphaned says that it only exists, and is no longer the rule's concern.
	orphaned bool
	// orphanedBy holds the targets that were deleted with --cascade=orphan.
	orphanedBy map[engine.Ref]types.UID
	// enqueued tells a worker whether more has happened while it worked.
	enqueued int
	// history belongs to the worker that has the output.
	history writer.History
}

// failure is why an output is not as desired, and the targets that it counts against.
type failure struct {
	reason  string
	targets []engine.Ref
}

func newRuleState(c *Controller, key client.ObjectKey, uid types.UID) *ruleState {
	return &ruleState{
		Owner: writer.OwnerOf(key), controller: c, queues: c.queuesOf(key), key: key, uid: uid,
		planner: newPlanner(nil, c.settings.SystemNamespace), changes: newChanges(),
		targets: map[engine.Ref]*target{},
		outputs: map[outputKey]*output{}, pending: sets.New[outputKey](), failures: map[outputKey]failure{},
	}
}

func (r *ruleState) reconcileSoon() { r.queues.rules.Add(r.key, fairqueue.Bulk) }

// enqueue has a worker look at an output. The caller holds the lock.
func (r *ruleState) enqueue(key outputKey, priority fairqueue.Priority) *output {
	if r.outputs[key] == nil {
		r.outputs[key] = &output{wantedBy: sets.New[engine.Ref]()}
	}
	r.outputs[key].enqueued++
	r.pending.Insert(key)
	r.queues.outputs.Add(job{r, key}, priority)
	return r.outputs[key]
}

// wantedBy returns the targets that want an output, in order.
func (r *ruleState) wantedBy(key outputKey) []engine.Ref {
	r.mu.Lock()
	defer r.mu.Unlock()
	if o := r.outputs[key]; o != nil {
		return slices.SortedFunc(maps.Keys(o.wantedBy), engine.Ref.Compare)
	}
	return nil
}

// enqueueFound has the workers look at objects, once the planner has.
func (r *ruleState) enqueueFound(found map[outputKey]*doc.Value) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range found {
		r.enqueue(key, fairqueue.Urgent)
	}
}

// takeChanges returns what has changed since the last call.
func (r *ruleState) takeChanges() changes {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.changes
	r.changes = newChanges()
	return taken
}

// commit takes in newly evaluated targets, and outputs that were found to exist, in one step with the mode. So a
// worker never removes what a target that comes later in the same pass still wants.
func (r *ruleState) commit(evaluated map[engine.Ref]*target, existing []outputKey, m mode) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A lone change, such as a new namespace, does not wait behind the thousands of a new rule.
	priority := fairqueue.Urgent
	if len(evaluated) > writers {
		priority = fairqueue.Bulk
	}
	released := false
	for ref, after := range evaluated {
		before := r.targets[ref]
		r.targets[ref] = after
		if after == nil {
			delete(r.targets, ref)
		}
		released = released || before.keepsOutputs() && !after.keepsOutputs()
		for key := range before.outputs() {
			r.enqueue(key, priority).wantedBy.Delete(ref)
		}
		for key := range after.outputs() {
			o := r.enqueue(key, priority)
			o.marksTrusted = true
			o.wantedBy.Insert(ref)
			// A new object of the same name takes up what the old one left.
			if o.orphanedBy[ref] != after.uid {
				delete(o.orphanedBy, ref)
			}
		}
	}
	for _, key := range existing {
		r.enqueue(key, priority).marksTrusted = true
	}
	for ref, after := range evaluated {
		if after != nil && after.orphans {
			r.orphanOutputs(ref, after.uid)
		}
	}
	if m != r.mode || released {
		for key, o := range r.outputs {
			if m != r.mode || len(o.wantedBy) == 0 {
				r.enqueue(key, fairqueue.Bulk)
			}
		}
	}
	r.mode = m
}
