// Package generate keeps the objects of Generate rules in existence. It runs on the leader.
//
// A target is an object that a rule matches. An output is what the rule writes for it: a generated object, or fields on
// the target itself. For each rule, reconcileRule (reconcile.go) watches those kinds (kinds.go), evaluates the targets
// that have changed (plan.go, evaluate.go), and records the desired outputs (state.go). Workers (worker.go) then write each
// output with package writer, and the counts go to the rule's status (status.go). Namespaces take turns at both (queues.go).
//
// Three things are stored before the first write, so that any later leader can undo it: a finalizer on the rule,
// the kinds in its status, and the marks that the write itself leaves on the object.
package generate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/fairqueue"
	"dragnet/controllers/rules"
	"dragnet/controllers/singleton"
	"dragnet/core/engine"
)

// Controller implements rules.Generator.
type Controller struct {
	client   client.Client
	settings engine.Settings
	loader   *rules.Loader
	cluster  *cluster.Cluster
	log      logr.Logger

	systemQueues, tenantQueues queues
	// backoff spaces the attempts at a rule that fails.
	backoff workqueue.TypedRateLimiter[reconcile.Request]
	// orphaningRules holds the UIDs of those that are being deleted with --cascade=orphan.
	orphaningRules sync.Map
	// statusChanged names the rules of which Progress has another answer.
	statusChanged *singleton.KeySignal
	// uninstallAnnounced is when that last happened, or nil.
	uninstallAnnounced atomic.Pointer[time.Time]

	mu     sync.RWMutex
	states map[client.ObjectKey]*ruleState
}

// New adds a Controller to mgr.
func New(mgr manager.Manager, settings engine.Settings, loader *rules.Loader, cluster *cluster.Cluster) (*Controller, error) {
	options := singleton.Options(true)
	c := &Controller{
		client: mgr.GetClient(), settings: settings, loader: loader, cluster: cluster, log: mgr.GetLogger().WithName("generate"),
		systemQueues: newSystemQueues(), tenantQueues: newTenantQueues(), backoff: options.RateLimiter,
		statusChanged: singleton.NewKeySignal(), states: map[client.ObjectKey]*ruleState{},
	}
	changes := predicate.NewPredicateFuncs(mayGenerate)
	changes.UpdateFunc = func(e event.UpdateEvent) bool {
		c.noteOrphaningRule(e.ObjectNew.(*rules.Stored))
		return mayGenerate(e.ObjectOld) || mayGenerate(e.ObjectNew)
	}
	changes.DeleteFunc = func(e event.DeleteEvent) bool {
		c.orphaningRules.Delete(e.Object.GetUID())
		return mayGenerate(e.Object)
	}
	enqueue := func(_ context.Context, request reconcile.Request) (reconcile.Result, error) {
		c.queuesOf(request.NamespacedName).rules.Add(request.NamespacedName, fairqueue.Bulk)
		return reconcile.Result{}, nil
	}
	systemRules := func(context.Context) (requests []reconcile.Request) {
		for _, r := range c.allStates() {
			if r.key.Namespace == settings.SystemNamespace {
				requests = append(requests, reconcile.Request{NamespacedName: r.key})
			}
		}
		return requests
	}
	return c, errors.Join(mgr.Add(manager.RunnableFunc(c.runQueues)), mgr.Add(manager.RunnableFunc(c.watchForUninstall)),
		builder.ControllerManagedBy(mgr).Named("generate").WithOptions(options).
			WatchesRawSource(loader.ExceptionsChanged().Source(systemRules)).
			For(&rules.Stored{}, builder.WithPredicates(changes)).Complete(reconcile.Func(enqueue)))
}

// mayGenerate spares the other rules a second controller.
func mayGenerate(object client.Object) bool {
	stored := object.(*rules.Stored)
	return hasFinalizer(stored) ||
		bytes.Contains(stored.Spec, []byte(v1beta1.TypeGenerate)) || bytes.Contains(stored.Status, []byte(`"generate"`))
}

// allStates returns those of all rules.
func (c *Controller) allStates() []*ruleState {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Collect(maps.Values(c.states))
}

// stateOf returns nil if there is none.
func (c *Controller) stateOf(key client.ObjectKey) *ruleState {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.states[key]
}

// startRule returns the state of a rule, which is new unless the same rule had one.
func (c *Controller) startRule(stored *rules.Stored) *ruleState {
	key := client.ObjectKeyFromObject(stored)
	if r := c.stateOf(key); r != nil && r.uid == stored.UID {
		return r
	}
	c.stopRule(key)
	r := newRuleState(c, key, stored.UID)
	r.made = parseMade(cmp.Or(stored.ReadStatus().Generate, &v1beta1.GenerateStatus{}).Made)
	r.startWatchers()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.states[key] = r
	return r
}

// stopRule stops the work on a rule, and leaves its objects as they are.
func (c *Controller) stopRule(key client.ObjectKey) {
	if r := c.stateOf(key); r != nil {
		r.commit(nil, nil, paused)
		r.stopWatchers()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.states, key)
	}
}
