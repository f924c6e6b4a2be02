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
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/controllers/cluster"
	"dragnet/controllers/singleton"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// crdPatience is how long a CRD that was applied together with Dragnet may take to be served.
const crdPatience = 10 * time.Second

// Loader keeps the store equal to the cluster's valid ModRules. It runs on every replica, straight
// off the watch.
type Loader struct {
	informers cache.Informers
	store     *store.Store
	replicas  *Replicas
	lookups   lookupCaches
	log       logr.Logger
	loaded    chan struct{}
	// Each change is signalled to the registration and to the other replicas.
	toRegister, toNote singleton.Signal

	mu       sync.Mutex
	verdicts map[client.ObjectKey]verdict
	// initial gathers the first list, to put it into the store in one step. It is nil from then on.
	initial map[client.ObjectKey]*rule.Rule
	digest  digest
	// recent holds each digest since Current was called, until its wait is over.
	recent sets.Set[string]
}

// lookupCaches runs the caches that the rules in the store need; see cluster.Cluster.
type lookupCaches interface {
	ReplaceRule(key client.ObjectKey, r *rule.Rule, publish func())
	WaitForLookups(context.Context)
}

// verdict is what came of compiling one version of a rule's spec.
type verdict struct {
	uid        types.UID
	generation int64
	// compiled is nil if there are errors.
	compiled *rule.Rule
	errors   field.ErrorList
}

func (v verdict) digest() digest { return digestOf(v.uid, v.generation) }

// NewLoader adds a Loader to mgr.
func NewLoader(mgr manager.Manager, rules *store.Store, replicas *Replicas, lookups *cluster.Cluster) (*Loader, error) {
	l := newLoader(rules, lookups, mgr.GetLogger().WithName("rules"))
	l.informers, l.replicas = mgr.GetCache(), replicas
	return l, mgr.Add(l)
}

func newLoader(rules *store.Store, lookups lookupCaches, log logr.Logger) *Loader {
	return &Loader{
		store: rules, lookups: lookups, log: log, loaded: make(chan struct{}), toRegister: singleton.NewSignal(),
		toNote:   singleton.NewSignal(),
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
	case <-ctx.Done():
		return nil
	}
	l.lookups.WaitForLookups(ctx)
	// The leader knows of this replica before it answers anything. If that fails, it answers all the same.
	l.replicas.note(ctx, l.currentDigest())
	l.publish()
	l.replicas.follow(ctx, l.toNote, l.currentDigest)
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Loader) NeedLeaderElection() bool { return false }

// Loaded is closed once the store holds the rules that existed at the start.
func (l *Loader) Loaded() <-chan struct{} { return l.loaded }

// Changed implements registration.Rules.
func (l *Loader) Changed() singleton.Signal { return l.toRegister }

// Current implements registration.Rules. It has one caller at a time.
func (l *Loader) Current() (*store.Snapshot, func(context.Context) error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = sets.New(l.digest.String())
	return l.store.Snapshot(), func(ctx context.Context) error {
		err := l.replicas.await(ctx, func(note string) bool {
			l.mu.Lock()
			defer l.mu.Unlock()
			return l.recent.Has(note)
		})
		l.mu.Lock()
		defer l.mu.Unlock()
		l.recent = nil
		return err
	}
}

func (l *Loader) currentDigest() digest {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.digest
}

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
	l.record(name.AsNamespacedName(), nil)
	l.remove(name.AsNamespacedName())
}

func (l *Loader) load(stored *Stored) {
	key := client.ObjectKeyFromObject(stored)
	compiled, errs := stored.Compile(l.store.Snapshot().SystemNamespace())

	l.mu.Lock()
	defer l.mu.Unlock()
	l.record(key, &verdict{uid: stored.UID, generation: stored.Generation, compiled: compiled, errors: errs})
	switch {
	case len(errs) > 0:
		// The errors quote the rule's values, so they are for those who may read its status.
		l.log.Info("A ModRule is invalid and has no effect; its status says why", "rule", key.String())
		l.remove(key)
	case l.initial != nil:
		l.lookups.ReplaceRule(key, compiled, func() { l.initial[key] = compiled })
	default:
		l.lookups.ReplaceRule(key, compiled, func() { l.store.Put(compiled) })
	}
}

// record replaces a verdict, or deletes it if v is nil. Whoever is signalled waits for the lock, and so
// for the store.
func (l *Loader) record(key client.ObjectKey, v *verdict) {
	if old, found := l.verdicts[key]; found {
		l.digest ^= old.digest()
		delete(l.verdicts, key)
	}
	if v != nil {
		l.digest ^= v.digest()
		l.verdicts[key] = *v
	}
	if l.recent != nil {
		l.recent.Insert(l.digest.String())
	}
	l.toRegister.Send()
	l.toNote.Send()
}

func (l *Loader) remove(key client.ObjectKey) {
	delete(l.initial, key)
	l.lookups.ReplaceRule(key, nil, func() { l.store.Delete(key.Namespace, key.Name) })
}

// publish ends the initial load.
func (l *Loader) publish() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.store.Put(slices.Collect(maps.Values(l.initial))...)
	l.log.Info("Loaded the rules", "valid", len(l.initial), "invalid", len(l.verdicts)-len(l.initial))
	l.initial = nil
	l.toNote.Send()
	close(l.loaded)
}

// Compiled returns this version of a rule, which is nil if it is invalid, once the store reflects it.
func (l *Loader) Compiled(stored *Stored) (r *rule.Rule, current bool) {
	v, current := l.verdictOn(stored)
	return v.compiled, current
}

// verdictOn returns what came of this version of the rule, and whether the store reflects it.
func (l *Loader) verdictOn(stored *Stored) (v verdict, current bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v, found := l.verdicts[client.ObjectKeyFromObject(stored)]
	return v, found && l.initial == nil && v.uid == stored.UID && v.generation == stored.Generation
}
