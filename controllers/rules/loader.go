package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/core/rule"
	"dragnet/core/store"
)

// crdPatience is how long a CRD that was applied together with Dragnet may take to be served.
const crdPatience = 10 * time.Second

// Loader keeps the store equal to the cluster's valid ModRules. It runs on every replica, straight
// off the watch, and writes nothing to the cluster.
type Loader struct {
	informers cache.Informers
	store     *store.Store
	log       logr.Logger
	loaded    chan struct{}

	mu       sync.Mutex
	verdicts map[client.ObjectKey]verdict
	// initial gathers the first list, to put it into the store in one step. It is nil from then on.
	initial map[client.ObjectKey]*rule.Rule
}

// verdict is what came of compiling one version of a rule's spec.
type verdict struct {
	uid        types.UID
	generation int64
	errors     field.ErrorList
}

// NewLoader adds a Loader to mgr.
func NewLoader(mgr manager.Manager, rules *store.Store) (*Loader, error) {
	l := newLoader(rules, mgr.GetLogger().WithName("rules"))
	l.informers = mgr.GetCache()
	return l, mgr.Add(l)
}

func newLoader(rules *store.Store, log logr.Logger) *Loader {
	return &Loader{
		store: rules, log: log, loaded: make(chan struct{}),
		verdicts: map[client.ObjectKey]verdict{}, initial: map[client.ObjectKey]*rule.Rule{},
	}
}

// Start begins the watch, and publishes the rules once it has delivered its first list. The informer
// is not made earlier, because a manager that is waiting for one to fill cannot be stopped.
func (l *Loader) Start(ctx context.Context) error {
	var informer cache.Informer
	var err error
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, crdPatience, true, func(ctx context.Context) (bool, error) {
		informer, err = l.informers.GetInformer(ctx, &Stored{}, cache.BlockUntilSynced(false))
		return !meta.IsNoMatchError(err), nil
	})
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return fmt.Errorf("watch ModRules, whose CRD `dragnet manifests` prints: %w", err)
	}
	events, err := informer.AddEventHandler(l)
	if err != nil {
		return err
	}
	select {
	case <-events.HasSyncedChecker().Done():
		l.publish()
	case <-ctx.Done():
	}
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Loader) NeedLeaderElection() bool { return false }

// Loaded is closed once the store holds the rules that existed at the start.
func (l *Loader) Loaded() <-chan struct{} { return l.loaded }

// OnAdd implements toolscache.ResourceEventHandler.
func (l *Loader) OnAdd(item any, _ bool) { l.load(item.(*Stored)) }

// OnUpdate implements toolscache.ResourceEventHandler.
func (l *Loader) OnUpdate(before, after any) {
	// After a break in the watch, an update may be a new rule of the same name and generation.
	if old, stored := before.(*Stored), after.(*Stored); old.UID != stored.UID || old.Generation != stored.Generation {
		l.load(stored)
	}
}

// OnDelete implements toolscache.ResourceEventHandler.
func (l *Loader) OnDelete(item any) {
	name, err := toolscache.DeletionHandlingObjectToName(item)
	if err != nil {
		l.log.Error(err, "Cannot tell which ModRule was deleted")
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.verdicts, name.AsNamespacedName())
	l.remove(name.AsNamespacedName())
}

func (l *Loader) load(stored *Stored) {
	key := client.ObjectKeyFromObject(stored)
	compiled, errs := stored.Compile()

	l.mu.Lock()
	defer l.mu.Unlock()
	l.verdicts[key] = verdict{uid: stored.UID, generation: stored.Generation, errors: errs}
	switch {
	case len(errs) > 0:
		// The errors quote the rule's values, so they are for those who may read its status.
		l.log.Info("A ModRule is invalid and has no effect; its status says why", "rule", key.String())
		l.remove(key)
	case l.initial != nil:
		l.initial[key] = compiled
	default:
		l.store.Put(compiled)
	}
}

func (l *Loader) remove(key client.ObjectKey) {
	delete(l.initial, key)
	l.store.Delete(key.Namespace, key.Name)
}

// publish ends the initial load.
func (l *Loader) publish() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.store.Put(slices.Collect(maps.Values(l.initial))...)
	l.log.Info("Loaded the rules", "valid", len(l.initial), "invalid", len(l.verdicts)-len(l.initial))
	l.initial = nil
	close(l.loaded)
}

// compileErrors returns the errors of this version of the rule, and whether the store reflects it.
func (l *Loader) compileErrors(stored *Stored) (errs field.ErrorList, current bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v, found := l.verdicts[client.ObjectKeyFromObject(stored)]
	return v.errors, found && l.initial == nil && v.uid == stored.UID && v.generation == stored.Generation
}
