package generate

import (
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/writer"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
)

// ruleState is the work on one rule. The rule's reconciler fills in what is desired, and the workers bring that about.
type ruleState struct {
	writer.Owner
	controller *Controller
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
	mu     sync.Mutex
	caches map[cacheKey]*cluster.Cache
	kinds  *kinds
	mode   mode
	// changedTargets and changedDependencies hold the objects that have changed since takeChanges.
	changedTargets, changedDependencies sets.Set[engine.Ref]
	// targets holds the objects that the rule matches, fails on or leaves alone.
	targets map[engine.Ref]*target
	outputs map[outputKey]*output
	// pending holds the outputs that a worker has yet to look at, and failures those that are not as desired.
	pending  sets.Set[outputKey]
	failures map[outputKey]failure
	// progress is for the rule's generation progressOf.
	progress   rules.Progress
	progressOf int64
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
	// exempt says that the object is being deleted, or is in a namespace that Dragnet leaves alone.
	exempt bool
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
		Owner: writer.OwnerOf(key), controller: c, key: key, uid: uid, planner: newPlanner(nil, c.settings.SystemNamespace),
		changedTargets: sets.New[engine.Ref](), changedDependencies: sets.New[engine.Ref](), targets: map[engine.Ref]*target{},
		outputs: map[outputKey]*output{}, pending: sets.New[outputKey](), failures: map[outputKey]failure{},
	}
}

func (r *ruleState) reconcileAfter(wait time.Duration) {
	r.controller.ruleQueue.AddAfter(reconcile.Request{NamespacedName: r.key}, wait)
}

// The priorities let the repair of one object overtake the work on thousands.
const bulk, urgent = 0, 1

// enqueue has a worker look at an output. The caller holds the lock.
func (r *ruleState) enqueue(key outputKey, priority int) *output {
	if r.outputs[key] == nil {
		r.outputs[key] = &output{wantedBy: sets.New[engine.Ref]()}
	}
	r.outputs[key].enqueued++
	r.pending.Insert(key)
	r.controller.outputQueue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, job{r, key})
	return r.outputs[key]
}

// takeChanges returns what has changed since the last call.
func (r *ruleState) takeChanges() (targets, dependencies sets.Set[engine.Ref]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	targets, dependencies = r.changedTargets, r.changedDependencies
	r.changedTargets, r.changedDependencies = sets.New[engine.Ref](), sets.New[engine.Ref]()
	return targets, dependencies
}

// commit takes in newly evaluated targets, and outputs that were found to exist, in one step with the mode. So a
// worker never removes what a target that comes later in the same pass still wants.
func (r *ruleState) commit(evaluated map[engine.Ref]*target, existing []outputKey, m mode) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A lone change, such as a new namespace, does not wait behind the thousands of a new rule.
	priority := urgent
	if len(evaluated) > workers {
		priority = bulk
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
			r.enqueue(key, priority).wantedBy.Insert(ref)
		}
	}
	for _, key := range existing {
		r.enqueue(key, priority)
	}
	if m != r.mode || released {
		for key, o := range r.outputs {
			if m != r.mode || len(o.wantedBy) == 0 {
				r.enqueue(key, bulk)
			}
		}
	}
	r.mode = m
}
