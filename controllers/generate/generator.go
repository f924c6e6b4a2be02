// Package generate keeps the objects of Generate rules in existence. It runs on the leader.
//
// Each rule has a run. Its reconciler (reconciler.go) watches what the rule matches and makes (watches.go), and
// evaluates what has changed (planner.go). Writers that all rules share (writer.go) then bring each generated
// object (made.go), or the fields on a matched one (borrowed.go), to what is wanted.
//
// Three things are stored before the first write, so that any later leader can undo it: a finalizer on the rule,
// the kinds in its status, and the marks that the write itself leaves on the object (marks.go).
package generate

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"dragnet/api/v1beta1"
	"dragnet/controllers/catalog"
	"dragnet/controllers/refs"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/controllers/singleton"
	"dragnet/controllers/watch"
	"dragnet/core/engine"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// planners is how many rules are evaluated at once, so that a slow one does not hold up the others.
const planners = 4

// Generator implements rules.Generator.
type Generator struct {
	client   client.Client
	dynamic  *watch.Client
	settings registration.Settings
	loader   *rules.Loader
	catalog  *catalog.Catalog
	cluster  *refs.Cluster
	lookups  *refs.Lookups

	queues  queues
	watches watches
	// noticed is when an uninstall was last announced, or nil.
	noticed atomic.Pointer[time.Time]

	mu   sync.RWMutex
	runs map[client.ObjectKey]*run
}

// New adds a Generator to mgr.
func New(
	mgr manager.Manager, settings registration.Settings, loader *rules.Loader, served *catalog.Catalog, cluster *refs.Cluster, lookups *refs.Lookups,
) (*Generator, error) {
	api, err := watch.NewClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	g := &Generator{
		client: mgr.GetClient(), dynamic: api, settings: settings, loader: loader, catalog: served, cluster: cluster, lookups: lookups,
		watches: watches{client: api, running: map[watch.Origin]*shared{}}, runs: map[client.ObjectKey]*run{},
	}
	lookups.Observe(g.observe)
	options := singleton.Options(true)
	options.MaxConcurrentReconciles = planners
	concerned := predicate.NewPredicateFuncs(mayGenerate)
	concerned.UpdateFunc = func(e event.UpdateEvent) bool { return mayGenerate(e.ObjectOld) || mayGenerate(e.ObjectNew) }
	return g, errors.Join(
		cluster.Observe(g.observe),
		mgr.Add(manager.RunnableFunc(g.awaitNotice)),
		builder.ControllerManagedBy(mgr).Named("generate").WithOptions(options).
			For(&rules.Stored{}, builder.WithPredicates(concerned)).WatchesRawSource(&g.queues.rules).Complete(g),
		builder.TypedControllerManagedBy[job](mgr).Named("generated-objects").
			WithOptions(controller.TypedOptions[job]{MaxConcurrentReconciles: writers}).
			WatchesRawSource(&g.queues.jobs).Complete(reconcile.TypedFunc[job](g.write)),
	)
}

// mayGenerate spares the other rules a second controller.
func mayGenerate(object client.Object) bool {
	stored := object.(*rules.Stored)
	return bytes.Contains(stored.Spec, []byte(v1beta1.TypeGenerate)) || bytes.Contains(stored.Status, []byte(`"generate"`)) || isHeld(stored)
}

// observe passes on a change to what rules can read, or with nil to the state of the lookups.
func (g *Generator) observe(object *watch.Object) {
	g.each(func(r *run) {
		switch compiled := r.compiled.Load(); {
		case object == nil && compiled != nil && len(compiled.Lookups) > 0:
			r.wake(0)
		case object != nil && g.concerns(r.key.Namespace, compiled, engine.RefOf(object.Value)):
			r.noticeRead(engine.RefOf(object.Value))
		}
	})
}

func (g *Generator) each(do func(*run)) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for _, r := range g.runs {
		do(r)
	}
}

// concerns reports whether a rule of the namespace, which may be nil, could depend on the object.
func (g *Generator) concerns(namespace string, r *rule.Rule, object engine.Ref) bool {
	system := g.settings.SystemNamespace
	switch {
	case object == namespaceRef(object.Name) && (namespace == system || object.Name == namespace || object.Name == system):
		return true
	case r == nil || namespace != system && object.Namespace != "" && object.Namespace != namespace:
		return false
	}
	return object.Group == "" && object.Kind == "Node" && r.Facts.ReadsRef(eval.Node) ||
		slices.ContainsFunc(r.Lookups, func(l rule.Lookup) bool { return l.Kind.GroupKind() == object.GroupKind() })
}

// runOf starts a run if the rule has none.
func (g *Generator) runOf(stored *rules.Stored) *run {
	key := client.ObjectKeyFromObject(stored)
	if r := g.find(key); r != nil && r.ruleUID == stored.UID {
		return r
	}
	g.end(key)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.runs[key] = newRun(stored, &g.queues)
	g.runs[key].planner.adopt(nil, g.settings.SystemNamespace)
	return g.runs[key]
}

func (g *Generator) find(key client.ObjectKey) *run {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.runs[key]
}

// end stops the work on a rule, and leaves its objects as they are.
func (g *Generator) end(key client.ObjectKey) {
	if r := g.find(key); r != nil {
		r.commit(nil, nil, idle)
		g.watches.swap(r, r.caches, nil)
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.runs, key)
	}
}

// Progress implements rules.Generator.
func (g *Generator) Progress(stored *rules.Stored) (rules.Progress, bool) {
	r := g.find(client.ObjectKeyFromObject(stored))
	if r == nil || r.ruleUID != stored.UID {
		return rules.Progress{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progressOf != stored.Generation {
		return rules.Progress{}, false
	}
	return r.progress, true
}

// News implements rules.Generator.
func (g *Generator) News() source.Source { return &g.queues.statuses }
