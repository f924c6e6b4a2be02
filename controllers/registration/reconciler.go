package registration

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/api/v1beta1"
	"dragnet/controllers/certs"
	"dragnet/controllers/cluster"
	"dragnet/controllers/leader"
	"dragnet/controllers/singleton"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// loadingPoll is how often a replica that is still loading looks again. It does not just wait, as
	// the emergency switch must work on one that never finishes.
	loadingPoll = 20 * time.Millisecond
	// ownerPoll is how soon a ClusterRole that has come back is noticed, as it is not watched.
	ownerPoll = 2 * time.Second
	// namespaceLag gathers new and deleted Namespaces into one rewrite. Listing them only saves time.
	namespaceLag = 5 * time.Second
	// After a pass that took in several rules, the next waits for more: a burst is thus registered in a
	// few writes a second, and a lone rule at once.
	pausePerRule = 20 * time.Millisecond
	maxPause     = 200 * time.Millisecond
)

// Rules is where the Reconciler gets its rules.
type Rules interface {
	// Changed is sent when they change.
	Changed() singleton.Signal
	// Current returns the rules, and a function that waits until every replica has them.
	Current() (*store.Snapshot, func(context.Context) error)
}

// Inputs is what the registration follows.
type Inputs struct {
	Settings Settings
	Rules    Rules
	Cluster  *cluster.Cluster
	Certs    *certs.Keeper
	// Serving must not be closed before the rules and the certificate are loaded. Until then, nothing is registered.
	Serving <-chan struct{}
}

// Reconciler keeps the configurations equal to what the rules need, and restores them when they are
// edited or deleted. It runs on the leader. The manager's cache must be limited to the ones called Name.
type Reconciler struct {
	// Changed is sent when State changes.
	Changed singleton.Signal

	in      Inputs
	planner planner
	writer  writer
	state   atomic.Pointer[State]
	// probed holds the generations of the configurations that were last seen in effect.
	probed [2]string
	// called says that a call of the API server has arrived, in this process or in an earlier one.
	called bool
	// written is what Dragnet last wrote, and writtenAs what the API server made of it.
	written                 webhooks
	writtenAs               [2]string
	backoff                 restoreBackoff
	notBefore, refusedUntil time.Time
}

// NewReconciler adds a Reconciler to mgr.
func NewReconciler(mgr manager.Manager, in Inputs) (*Reconciler, error) {
	// A pass often follows the last one's write before the cache does.
	options := client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()}
	live, err := client.New(mgr.GetConfig(), options)
	if err != nil {
		return nil, err
	}
	r := &Reconciler{Changed: singleton.NewSignal(), in: in, planner: planner{settings: in.Settings}, writer: writer{live, mgr.GetClient()}}
	r.state.Store(&State{})
	pass := func(context.Context) []reconcile.Request { return []reconcile.Request{{NamespacedName: key}} }
	onSwitch := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, namespace client.Object) []reconcile.Request {
		if namespace.GetName() != in.Settings.SystemNamespace {
			return nil
		}
		return pass(ctx)
	})
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	later := func(q queue) { q.AddAfter(reconcile.Request{NamespacedName: key}, namespaceLag) }
	onNamespaces := handler.Funcs{
		CreateFunc: func(_ context.Context, _ event.CreateEvent, q queue) { later(q) },
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, q queue) { later(q) },
	}
	return r, builder.ControllerManagedBy(mgr).Named("registration").WithOptions(singleton.Options(true)).
		For(&admissionv1.MutatingWebhookConfiguration{}).
		Watches(&admissionv1.ValidatingWebhookConfiguration{}, &handler.EnqueueRequestForObject{}).
		WatchesRawSource(singleton.AtStart(key)).
		WatchesRawSource(in.Cluster.Namespaces.Events(onSwitch)).
		WatchesRawSource(in.Cluster.Namespaces.Events(onNamespaces)).
		WatchesRawSource(in.Rules.Changed().Source(pass)).
		WatchesRawSource(in.Cluster.KindsChanged.Source(pass)).
		WatchesRawSource(in.Certs.Changed.Source(pass)).Complete(r)
}

// State is safe for concurrent use.
func (r *Reconciler) State() *State { return r.state.Load() }

func (r *Reconciler) publish(s *State) {
	r.state.Store(s)
	r.Changed.Send()
}

// Reconcile brings both configurations up to date.
func (r *Reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if pause := time.Until(r.notBefore); pause > 0 {
		return reconcile.Result{RequeueAfter: pause}, nil
	}
	again, err := r.pass(ctx)
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}, nil
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err) || errors.Is(err, leader.ErrLeaseLost):
		return reconcile.Result{RequeueAfter: maxPause}, nil // someone else wrote, deleted or led meanwhile
	case err != nil:
		// What was in effect still is, unless a configuration is wrong and Dragnet may not mend it.
		failed := &State{others: Condition{Reason: v1beta1.ReasonNotRegistered, Message: err.Error()}}
		if errors.Is(err, errNotCalled) {
			failed.others.Message += r.in.Settings.firewallAdvice()
		}
		if !errors.Is(err, errRefused) {
			failed.conditions = r.State().conditions
		}
		r.publish(failed)
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: again}, nil
}

func (r *Reconciler) pass(ctx context.Context) (again time.Duration, err error) {
	if !closed(r.in.Cluster.Namespaces.Loaded()) {
		return loadingPoll, nil
	}
	if why := SwitchedOff(r.in.Cluster.CachedNamespace(r.in.Settings.SystemNamespace)); why != "" {
		return 0, r.disable(ctx, why)
	}
	served := r.in.Cluster.KindsWith(r.writer.remembered(ctx))
	if !closed(r.in.Serving) || served == nil {
		return loadingPoll, nil
	}
	var role rbacv1.ClusterRole
	if err := r.writer.live.Get(ctx, key, &role); apierrors.IsNotFound(err) || role.DeletionTimestamp != nil {
		return ownerPoll, r.disable(ctx, "The ClusterRole "+Name+", which owns the webhook configurations, is gone or being deleted.")
	} else if err != nil {
		return 0, err
	}
	// Removing the installation thus removes the configurations, which would otherwise refuse writes
	// with nothing behind them.
	owner := metav1.OwnerReference{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole", Name: Name, UID: role.UID}
	return r.register(ctx, served, owner)
}

// SwitchedOff returns why Dragnet must do nothing, or "". system is the system Namespace.
func SwitchedOff(system *doc.Value) (why string) {
	switch metadata := system.Get("metadata"); {
	case metadata == nil || guard.Terminating(system):
		return "The system namespace is gone or being deleted."
	case metadata.Get("annotations", DisabledAnnotation).Text() == "true":
		return "The system namespace is annotated " + DisabledAnnotation + "=true."
	}
	return ""
}

func (r *Reconciler) disable(ctx context.Context, why string) error {
	r.writtenAs = [2]string{} // emptying them is no other writer's edit
	if err := r.writer.empty(ctx); err != nil {
		return err
	}
	r.publish(&State{others: Condition{Reason: v1beta1.ReasonDisabled, Message: why}})
	return nil
}

func (r *Reconciler) register(ctx context.Context, served *kube.Kinds, owner metav1.OwnerReference) (again time.Duration, err error) {
	current, err := r.writer.read(ctx)
	if err != nil {
		return 0, err
	}
	if !r.called && !current.enforcing {
		if err := r.awaitFirstCall(ctx, owner); err != nil {
			return 0, err
		}
	}
	r.called = true
	rules, awaitReplicas := r.in.Rules.Current()
	if time.Now().After(r.refusedUntil) {
		r.planner.refused = nil
	}
	p, w := r.plan(rules, served)
	if manager, edited := r.editor(current, w); edited {
		if wait := r.backoff.wait(time.Now()); wait > 0 {
			r.publish(&State{others: editedCondition(manager)})
			return wait, nil
		}
	}
	err = r.write(ctx, w, p.apis, owner)
	if errors.Is(err, errRefused) && r.findRefused(p.resources, r.dryRun(ctx, rules, served, owner)) == nil {
		p, w = r.plan(rules, served)
		err = r.write(ctx, w, p.apis, owner)
	}
	if err != nil {
		return 0, err
	}
	if err := r.awaitInEffect(ctx, rules); err != nil {
		return 0, err
	}
	if err := awaitReplicas(ctx); err != nil {
		return 0, err
	}
	if before := r.State().conditions; before != nil {
		r.notBefore = time.Now().Add(min(time.Duration(differences(before, p.conditions)-1)*pausePerRule, maxPause))
	}
	r.publish(&State{conditions: p.conditions})
	if len(r.planner.refused) > 0 {
		again = refusedRetry
	}
	return again, nil
}

// awaitFirstCall registers what is safe with a firewall in the way, and probes through that.
func (r *Reconciler) awaitFirstCall(ctx context.Context, owner metav1.OwnerReference) error {
	if _, err := r.writer.write(ctx, desiredUntilCalled(r.in.Settings, r.in.Certs.CABundle()), nil, owner); err != nil {
		return err
	}
	return probeFirstCall(ctx, r.writer.live, r.in.Settings.SystemNamespace)
}

func (r *Reconciler) plan(rules *store.Snapshot, served *kube.Kinds) (plan, webhooks) {
	var namespaces []string
	for _, namespace := range r.in.Cluster.Namespaces.List("") {
		namespaces = append(namespaces, namespace.Name)
	}
	p := r.planner.plan(rules, served, namespaces)
	return p, desired(r.in.Settings, p, r.in.Certs.CABundle())
}

// editor reports whether a write would only undo another writer's, and names that one.
func (r *Reconciler) editor(current stored, wanted webhooks) (manager string, edited bool) {
	for i, generation := range current.generations {
		if r.writtenAs[i] != "" && r.writtenAs[i] != generation {
			return current.lastWriters[i], reflect.DeepEqual(wanted, r.written)
		}
	}
	return "", false
}

func (r *Reconciler) write(ctx context.Context, w webhooks, apis []kube.API, owner metav1.OwnerReference) error {
	s, err := r.writer.write(ctx, w, apis, owner)
	r.written, r.writtenAs = w, s.generations
	return err
}

// dryRun returns a function that tries the planner's present registration.
func (r *Reconciler) dryRun(ctx context.Context, rules *store.Snapshot, served *kube.Kinds, owner metav1.OwnerReference) func() error {
	return func() error {
		p, w := r.plan(rules, served)
		_, err := writer{live: client.NewDryRunClient(r.writer.live)}.write(ctx, w, p.apis, owner)
		return err
	}
}

// awaitInEffect probes each configuration that has changed.
func (r *Reconciler) awaitInEffect(ctx context.Context, rules *store.Snapshot) error {
	for i, revision := range r.written.revisions {
		if revision != 0 && r.writtenAs[i] != r.probed[i] {
			if err := probe(ctx, r.writer.live, rules, revision); err != nil {
				return err
			}
			r.probed[i] = r.writtenAs[i]
		}
	}
	return nil
}

// differences counts the rules that were added, changed or deleted.
func differences(before, after map[*rule.Rule]Condition) int {
	kept := 0
	for k := range after {
		if _, ok := before[k]; ok {
			kept++
		}
	}
	return max(len(before), len(after)) - kept
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
