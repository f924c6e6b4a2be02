// Package reports has the leader scan the stored objects, soon after a rule changes and at an interval (controller.go,
// scan.go). The counts go into each rule's status and a gauge (status.go), and the findings into a report in each
// namespace (findings.go, writer.go).
//
// It lists objects a page at a time and watches none, so it holds little memory and does nothing while Pods come and go.
package reports

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/leader"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/controllers/scan"
	"dragnet/controllers/singleton"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// pollInterval is how often the rules are looked at. A scan waits until they have stood still for that long, so that
	// a folder of rules causes one, but for no more than maxDelay.
	pollInterval = 500 * time.Millisecond
	maxDelay     = 5 * time.Second
	// minRetry is the first wait after a failure or a refusal, and doubles from there.
	minRetry = 2 * time.Second
	// maxProbeInterval is how long a role that has been added may go unnoticed.
	maxProbeInterval = 30 * time.Second
	// pageSize and one worker leave memory and the other processors to admission.
	pageSize = 250
	// maxCostly bounds what the rules of one namespace can add to a scan to some ten seconds.
	maxCostly = 200
	// fewNamespaces is the most that are scanned one by one after their own rules have changed.
	fewNamespaces = 20
)

// Options configures the Controller.
type Options struct {
	engine.Settings
	// Interval is the time between two scans of the whole cluster. With 0 there are no reports.
	Interval time.Duration
	// Images answers Verify rules.
	Images engine.Images
}

// Controller implements rules.Reporter and prometheus.Collector.
type Controller struct {
	Options
	store    *store.Store
	loader   *rules.Loader
	cluster  *cluster.Cluster
	election *leader.Election
	client   *scan.Client
	log      logr.Logger

	// These belong to the goroutine of run. scanned and kinds are what the results are for, or nil.
	scanned  *store.Snapshot
	kinds    *kube.Kinds
	due      time.Time
	failures int
	// forbidden holds the lists that were refused, and nextProbe is when they are tried again.
	forbidden sets.Set[cluster.Source]
	nextProbe time.Time

	changed singleton.Signal
	mu      sync.Mutex
	results map[client.ObjectKey]result
	// unwritten holds the rules whose results the StatusWriter has not been told of.
	unwritten sets.Set[client.ObjectKey]
	// scannedAt is the start of the latest scan of the whole cluster.
	scannedAt time.Time
}

// New adds a Controller to mgr.
func New(
	mgr manager.Manager, options Options, stored *store.Store, loader *rules.Loader, known *cluster.Cluster, election *leader.Election,
) (*Controller, error) {
	lister, err := scan.NewClient(mgr.GetConfig(), pageSize)
	if err != nil {
		return nil, err
	}
	c := &Controller{
		Options: options, store: stored, loader: loader, cluster: known, election: election, client: lister,
		log: mgr.GetLogger().WithName("reports"), forbidden: sets.New[cluster.Source](), changed: singleton.NewSignal(),
		results: map[client.ObjectKey]result{}, unwritten: sets.New[client.ObjectKey](),
	}
	return c, errors.Join(metrics.Registry.Register(c), mgr.Add(manager.RunnableFunc(c.run)))
}

func (c *Controller) run(ctx context.Context) error {
	for _, loaded := range []<-chan struct{}{c.loader.Loaded(), c.cluster.Namespaces.Loaded()} {
		select {
		case <-loaded:
		case <-ctx.Done():
			return nil
		}
	}
	for pause := time.Duration(0); ; {
		select {
		case <-time.After(pollInterval + pause):
		case <-ctx.Done():
			return nil
		}
		start := time.Now()
		c.step(ctx)
		// However often rules change, scans leave a third of the time free.
		pause = min(time.Since(start)/2, time.Minute)
	}
}

// step does the scans that are due.
func (c *Controller) step(ctx context.Context) {
	if !c.election.Leading() {
		c.forgetResults()
		c.scanned = nil
		return
	}
	if c.cluster.Kinds() == nil || registration.SwitchedOff(c.cluster.CachedNamespace(c.SystemNamespace)) != "" {
		return
	}
	current, kinds := c.settledRules(ctx), c.cluster.Kinds()
	namespaces := changedNamespaces(c.scanned, current)
	isDue := !c.due.IsZero() && time.Now().After(c.due)
	if isDue || kinds != c.kinds || len(namespaces) > fewNamespaces || namespaces.Has(metav1.NamespaceAll) || c.mayListMore(ctx) {
		namespaces = sets.New(metav1.NamespaceAll)
	}
	c.scanned, c.kinds = current, kinds
	for namespace := range namespaces {
		c.schedule(ctx, namespace, c.scan(ctx, current, namespace))
	}
}

// settledRules waits for a series of changes to end.
func (c *Controller) settledRules(ctx context.Context) *store.Snapshot {
	seen := c.scanned
	_ = wait.PollUntilContextTimeout(ctx, pollInterval, maxDelay, true, func(context.Context) (bool, error) {
		before := seen
		seen = c.store.Snapshot()
		return seen == before, nil
	})
	return c.store.Snapshot()
}

// changedNamespaces returns where other rules apply than before. NamespaceAll stands for a change to the system's rules.
func changedNamespaces(before, after *store.Snapshot) sets.Set[string] {
	if before == nil {
		return sets.New(metav1.NamespaceAll)
	}
	changed := sets.New[string]()
	addChanged := func(from, other *store.Snapshot) {
		for r := range from.All() {
			if isReported(r) && other.Get(r.Namespace, r.Name) != r {
				changed.Insert(r.Scope.ConfinedTo())
			}
		}
	}
	if before != after {
		addChanged(before, after)
		addChanged(after, before)
	}
	return changed
}

// isReported is false for a Generate rule, which has a status of its own.
func isReported(r *rule.Rule) bool { return r.Type != v1beta1.TypeGenerate }

// schedule sets the time of the next scan of the whole cluster.
func (c *Controller) schedule(ctx context.Context, namespace string, err error) {
	switch {
	case ctx.Err() != nil:
	case err != nil:
		c.log.Error(err, "The reports are incomplete; trying again", "namespace", namespace)
		retry := time.Now().Add(min(minRetry<<min(c.failures, 16), max(c.Interval, maxProbeInterval)))
		// Failures in one namespace must not keep putting off the scan of all others.
		if namespace == metav1.NamespaceAll || c.due.IsZero() || retry.Before(c.due) {
			c.due = retry
		}
		c.failures++
	case namespace == metav1.NamespaceAll && c.Interval == 0:
		c.due, c.failures = time.Time{}, 0
	case namespace == metav1.NamespaceAll:
		c.due, c.failures = nextScan(c.scanned, c.scannedAt, time.Now().Add(c.Interval)), 0
	}
}

// nextScan returns due, unless an exception to a system rule ends between the last scan and then.
func nextScan(scanned *store.Snapshot, last, due time.Time) time.Time {
	for r := range scanned.All() {
		if end := rule.NextExpiry(r.ExceptionsIn(v1beta1.AllNamespaces), last); r.Scope.System && !end.IsZero() && end.Before(due) {
			due = end
		}
	}
	return due
}

// mayListMore reports whether a list that was refused is allowed now. A new role sends Dragnet no event.
func (c *Controller) mayListMore(ctx context.Context) bool {
	if len(c.forbidden) == 0 || time.Now().Before(c.nextProbe) {
		return false
	}
	c.nextProbe = time.Now().Add(min(max(minRetry, time.Since(c.scannedAt)/4), maxProbeInterval))
	ctx, cancel := context.WithTimeout(ctx, maxDelay)
	defer cancel()
	return slices.ContainsFunc(c.forbidden.UnsortedList(), func(from cluster.Source) bool {
		request := c.cluster.Client.Request(http.MethodGet, from.Resource, from.Namespace, &metav1.ListOptions{Limit: 1})
		return request.Do(ctx).Error() == nil
	})
}
