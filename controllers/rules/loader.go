package rules

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/controllers/cluster"
	"dragnet/controllers/rights"
	"dragnet/controllers/singleton"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// crdPatience is how long a CRD that was applied together with Dragnet may take to be served.
	crdPatience = 10 * time.Second
	// lookupPatience is how long a rule waits for its caches, and so does a starting replica while no other can serve.
	lookupPatience = 20 * time.Second
	// maxLookupWait is how long it waits while another can. A rollout thus ends within a Deployment's default deadline,
	// even if no replica can load some cache.
	maxLookupWait = 4 * time.Minute
)

// Loader keeps the store equal to the cluster's ModRules that are valid, are within the allowance of their namespace
// (allowance.go), and whose authors still have their rights (authors.go). It runs on every replica, straight off the watch.
type Loader struct {
	informers cache.Informers
	reader    client.Reader
	store     *store.Store
	replicas  *Replicas
	lookups   lookupCaches
	rights    rightsChecker
	log       logr.Logger
	loaded    chan struct{}
	// Each change is signalled to the registration and to the other replicas.
	toRegister, toNote singleton.Signal
	// toReport names the rules that have stopped or resumed.
	toReport *singleton.KeySignal
	// toCheck is sent when a rule is added to unchecked.
	toCheck singleton.Signal
	// largeCompiles lets CompileNew work on one large rule at a time.
	largeCompiles *semaphore.Weighted

	// changing is held while entries change, which may take as long as compiling. mu is held only to write them and the rest,
	// so either is enough to read them.
	changing, mu sync.Mutex
	namespaces   map[string]*namespace
	// unchecked holds the rules whose author is to be checked at once.
	unchecked sets.Set[client.ObjectKey]
	// listed is set once the first list has arrived, and published once it has been put into the store, in one step.
	listed, published bool
	// inStore holds the version of each rule that the store reflects, and waiting the next while its caches load.
	inStore, waiting map[client.ObjectKey]*entry
	exceptions       exceptionSet
	// digest stands for inStore and exceptions.
	digest digest
	// recent holds each digest since Current was called, until its wait is over.
	recent sets.Set[string]
}

// lookupCaches runs the caches that the rules in the store need; see cluster.Cluster.
type lookupCaches interface {
	StartLookups(*rule.Rule)
	StopLookups(*rule.Rule)
	WaitForLookups(context.Context, *rule.Rule)
	WaitForAllLookups(context.Context) bool
}

// NewLoader adds a Loader to mgr.
func NewLoader(
	mgr manager.Manager, rules *store.Store, replicas *Replicas, lookups *cluster.Cluster, checker rights.Checker,
) (*Loader, error) {
	l := newLoader(rules, lookups, checker, mgr.GetLogger().WithName("rules"))
	l.informers, l.reader, l.replicas = mgr.GetCache(), mgr.GetAPIReader(), replicas
	return l, mgr.Add(l)
}

func newLoader(rules *store.Store, lookups lookupCaches, checker rightsChecker, log logr.Logger) *Loader {
	return &Loader{
		store: rules, lookups: lookups, rights: checker, log: log, loaded: make(chan struct{}), largeCompiles: semaphore.NewWeighted(1),
		toRegister: singleton.NewSignal(), toNote: singleton.NewSignal(), toReport: singleton.NewKeySignal(), toCheck: singleton.NewSignal(),
		namespaces: map[string]*namespace{}, unchecked: sets.New[client.ObjectKey](),
		inStore: map[client.ObjectKey]*entry{}, waiting: map[client.ObjectKey]*entry{}, exceptions: newExceptionSet(),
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
	l.startExceptions(ctx)
	l.compileFirstList()
	l.checkAuthors(ctx, l.takeAuthored(true))
	l.checkExceptionAuthors(ctx, true)
	go l.followAuthors(ctx)
	l.waitForLookups(ctx)
	// The leader knows of this replica before it answers anything. If that fails, it answers all the same.
	l.replicas.note(ctx, l.currentDigest())
	l.publish()
	l.replicas.follow(ctx, l.toNote, l.currentDigest)
	return nil
}

// waitForLookups keeps a replica that would refuse requests from being ready, for as long as another serves them.
func (l *Loader) waitForLookups(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, maxLookupWait)
	defer cancel()
	for version := l.replicas.leaderLeaseVersion(ctx); ; {
		turn, endTurn := context.WithTimeout(ctx, lookupPatience)
		loaded := l.lookups.WaitForAllLookups(turn)
		endTurn()
		if loaded {
			return
		}
		before := version
		version = l.replicas.leaderLeaseVersion(ctx)
		if version == "" || version == before {
			l.log.Info("Going on although the caches of some lookups have not loaded")
			return
		}
	}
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
func (l *Loader) OnAdd(item any, _ bool) {
	stored := item.(*Stored)
	l.load(client.ObjectKeyFromObject(stored), stored)
}

// OnUpdate implements toolscache.ResourceEventHandler.
func (l *Loader) OnUpdate(before, after any) {
	old, stored := before.(*Stored), after.(*Stored)
	switch key := client.ObjectKeyFromObject(stored); {
	case !sameVersion(old, stored):
		l.load(key, stored)
	case stored.Author() != "" && old.StopReason() != stored.StopReason():
		// The leader has seen the author lose or regain a right.
		l.mu.Lock()
		defer l.mu.Unlock()
		l.checkSoon(key)
	}
}

// sameVersion compares the UIDs too: after a break in the watch, an update may be a new rule of the same name and generation.
func sameVersion(a, b *Stored) bool {
	return a.UID == b.UID && a.Generation == b.Generation && a.Author() == b.Author()
}

// OnDelete implements toolscache.ResourceEventHandler.
func (l *Loader) OnDelete(item any) {
	name, err := toolscache.DeletionHandlingObjectToName(item)
	if err != nil {
		l.log.Error(err, "Cannot tell which ModRule was deleted")
		return
	}
	l.load(name.AsNamespacedName(), nil)
}

// load takes nil for a rule that has been deleted.
func (l *Loader) load(key client.ObjectKey, stored *Stored) {
	l.changing.Lock()
	defer l.changing.Unlock()
	var e *entry
	if stored != nil {
		e = &entry{stored: stored, size: textSize(stored.Spec)}
	}
	if l.listed {
		l.commit(key.Namespace, l.applyAllowance(key.Namespace, changes{key.Name: e}))
	} else {
		l.commit(key.Namespace, changes{key.Name: e})
	}
}

// compileFirstList waits for the whole list, as only then is it known which rules are within their allowance.
func (l *Loader) compileFirstList() {
	l.changing.Lock()
	defer l.changing.Unlock()
	l.listed = true
	for name, rules := range maps.Clone(l.namespaces) {
		l.commit(name, l.applyAllowance(name, maps.Clone(rules.entries)))
	}
}

// Compiled returns this version of a rule, with its ModRuleExceptions, once it has been loaded.
// It is nil if the rule is invalid or stopped.
func (l *Loader) Compiled(stored *Stored) (r *rule.Rule, current bool) {
	e, current := l.entryOf(stored)
	return e.inEffect(), current
}

// entryOf returns what came of this version of the rule, and whether it has been loaded.
func (l *Loader) entryOf(stored *Stored) (e entry, current bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := l.namespaces[stored.Namespace].get(stored.Name)
	if found == nil || !l.published || !sameVersion(found.stored, stored) {
		return entry{}, false
	}
	e = *found
	e.compiled = l.exceptions.apply(e.compiled)
	return e, true
}
