// Package leader elects the replica that writes, without ever ending the process. controller-runtime's
// own election stops the manager when the lease is lost, and with it admission.
//
// Leader-only work is any controller or runnable that is added to Manager's result and needs leader
// election, which is the default. It starts when the replica first leads, and then keeps running.
// While the replica does not lead, the API writes that it makes with its context are held back.
package leader

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// These are shorter than is usual: new rules wait for a leader, and a lost lease costs no restart.
const (
	leaseDuration = 10 * time.Second
	renewDeadline = 6 * time.Second
	retryPeriod   = time.Second
)

// ErrLeaseLost fails a write that was held back, once the replica leads again. It was decided on a state
// that is now old, so the caller must start over.
var ErrLeaseLost = errors.New("this replica lost the lease while it prepared the write")

// Election is safe for concurrent use.
type Election struct {
	// lock is nil if this is the only replica.
	lock resourcelock.Interface

	mu sync.Mutex
	// term is the context of the latest term, which ends with it. It is nil before the first.
	term context.Context
	// next is closed when the next term begins.
	next chan struct{}
}

// WithoutLease returns an Election that the replica wins as soon as it runs.
func WithoutLease() *Election { return &Election{next: make(chan struct{})} }

// New returns an Election that is held through a Lease.
func New(config *rest.Config, lease client.ObjectKey) (*Election, error) {
	config = rest.CopyConfig(config)
	config.Timeout = renewDeadline / 2 // one stalled call must not cost the lease
	leases, err := coordination.NewForConfig(config)
	host, hostErr := os.Hostname()
	e := WithoutLease()
	e.lock = &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: lease.Namespace, Name: lease.Name},
		Client:     leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + rand.Text()},
	}
	return e, errors.Join(err, hostErr)
}

// Run stands for election again and again until ctx ends, and then gives up the lease.
func (e *Election) Run(ctx context.Context) error {
	if e.lock == nil {
		e.begin(ctx)
		return nil
	}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: e.lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: e.begin, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		elector.Run(ctx)
	}
	if !elector.IsLeader() {
		return nil
	}
	if err := e.release(context.WithoutCancel(ctx)); err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "Cannot give up the lease; it will expire")
	}
	return nil
}

// release stands in for client-go's ReleaseOnCancel. That also runs after a failed renewal, and
// prolongs the term for as long as it waits for the API server, past the end of the lease.
func (e *Election) release(ctx context.Context) error {
	record, _, err := e.lock.Get(ctx)
	if err != nil || record.HolderIdentity != e.lock.Identity() {
		return err
	}
	record.HolderIdentity = ""
	return e.lock.Update(ctx, *record)
}

func (e *Election) begin(term context.Context) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if term.Err() == nil {
		close(e.next)
		e.term, e.next = term, make(chan struct{})
	}
}

func (e *Election) state() (leading bool, next <-chan struct{}) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.term != nil && e.term.Err() == nil, e.next
}

// Leading reports whether this replica leads now.
func (e *Election) Leading() bool {
	leading, _ := e.state()
	return leading
}

// await returns once the replica leads, or with the error of ctx.
func (e *Election) await(ctx context.Context) (waited bool, err error) {
	leading, next := e.state()
	if leading {
		return false, nil
	}
	select {
	case <-next:
		return true, nil
	case <-ctx.Done():
		return true, ctx.Err()
	}
}

// Manager returns mgr with its leader-only work tied to this election. mgr must hold none of its own,
// and its configuration must be wrapped with Fence.
func (e *Election) Manager(mgr manager.Manager) manager.Manager { return elected{mgr, e} }

type elected struct {
	manager.Manager
	election *Election
}

// electionKey marks the context of leader-only work.
type electionKey struct{}

func (m elected) Add(work manager.Runnable) error {
	if r, ok := work.(manager.LeaderElectionRunnable); ok && !r.NeedLeaderElection() {
		return m.Manager.Add(work)
	}
	return m.Manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if _, err := m.election.await(ctx); err != nil {
			return nil // the process is ending
		}
		return work.Start(context.WithValue(ctx, electionKey{}, m.election))
	}))
}

// Fence is for rest.Config.Wrap. It holds back the writes of leader-only work on a replica that does
// not lead.
func Fence(next http.RoundTripper) http.RoundTripper { return fence{next} }

type fence struct{ next http.RoundTripper }

func (f fence) RoundTrip(r *http.Request) (*http.Response, error) {
	if e, ok := r.Context().Value(electionKey{}).(*Election); ok && r.Method != http.MethodGet {
		if waited, err := e.await(r.Context()); waited {
			if r.Body != nil {
				_ = r.Body.Close()
			}
			return nil, errors.Join(err, ErrLeaseLost)
		}
	}
	return f.next.RoundTrip(r)
}

// WrappedRoundTripper lets client-go reach the transport, to close its connections.
func (f fence) WrappedRoundTripper() http.RoundTripper { return f.next }

// OnEveryReplica is a manager.Runnable that needs no lease.
type OnEveryReplica func(context.Context)

// Start implements manager.Runnable.
func (run OnEveryReplica) Start(ctx context.Context) error {
	run(ctx)
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (OnEveryReplica) NeedLeaderElection() bool { return false }
