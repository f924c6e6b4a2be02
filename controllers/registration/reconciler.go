package registration

import (
	"context"
	"fmt"
	"sync/atomic"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/controllers/certs"
	"dragnet/controllers/singleton"
)

// State is the outcome of the latest attempt to register. It is zero before the first.
type State struct {
	InPlace bool
	// Problem says why the attempt failed.
	Problem string
}

// Reconciler writes the Desired webhooks, and restores them when they are edited or deleted. It runs
// on the leader. The manager's cache must be limited to the configurations called Name.
type Reconciler struct {
	// Changed is sent when State changes.
	Changed singleton.Signal

	client   client.Client
	live     client.Reader
	settings Settings
	certs    *certs.Keeper
	serving  <-chan struct{}
	state    atomic.Pointer[State]
}

// NewReconciler adds a Reconciler to mgr. It registers nothing until serving is closed, which must
// not happen before the certificate is loaded.
func NewReconciler(mgr manager.Manager, settings Settings, keeper *certs.Keeper, serving <-chan struct{}) (*Reconciler, error) {
	r := &Reconciler{
		Changed: singleton.NewSignal(),
		client:  mgr.GetClient(), live: mgr.GetAPIReader(),
		settings: settings, certs: keeper, serving: serving,
	}
	r.state.Store(&State{})
	// The keeper's first signal also brings about the first registration.
	onNewCA := keeper.Changed.Source(func(context.Context) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: Name}}}
	})
	return r, builder.ControllerManagedBy(mgr).Named("registration").WithOptions(singleton.Options(true)).
		For(&admissionv1.MutatingWebhookConfiguration{}).
		Watches(&admissionv1.ValidatingWebhookConfiguration{}, &handler.EnqueueRequestForObject{}).
		WatchesRawSource(onNewCA).Complete(r)
}

// State is safe for concurrent use.
func (r *Reconciler) State() State { return *r.state.Load() }

// Reconcile brings both configurations up to date.
func (r *Reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	select {
	case <-r.serving:
	case <-ctx.Done():
		return reconcile.Result{}, nil
	}
	err := r.register(ctx)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || ctx.Err() != nil {
		return reconcile.Result{}, nil // the watch will bring the change that the cache missed, or the process is ending
	}
	state := State{InPlace: err == nil}
	if err != nil {
		state.Problem = err.Error()
	}
	if *r.state.Swap(&state) != state {
		r.Changed.Send()
	}
	return reconcile.Result{}, err
}

func (r *Reconciler) register(ctx context.Context) error {
	owners, err := r.owners(ctx)
	if err != nil {
		return err
	}
	desired := Desired(r.settings, r.certs.CABundle())

	validating := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: Name}}
	if err := singleton.Ensure(ctx, r.client, validating, func() error {
		validating.OwnerReferences, validating.Webhooks = owners, desired.Validating
		return nil
	}); err != nil {
		return fmt.Errorf("write the ValidatingWebhookConfiguration: %w", err)
	}
	mutating := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: Name}}
	if err := singleton.Ensure(ctx, r.client, mutating, func() error {
		mutating.OwnerReferences, mutating.Webhooks = owners, desired.Mutating
		return nil
	}); err != nil {
		return fmt.Errorf("write the MutatingWebhookConfiguration: %w", err)
	}
	return nil
}

// owners returns the chart's ClusterRole, if there is one. Removing the installation then removes the
// configurations, which would otherwise refuse writes with nothing behind them.
func (r *Reconciler) owners(ctx context.Context) ([]metav1.OwnerReference, error) {
	var role rbacv1.ClusterRole
	if err := r.live.Get(ctx, client.ObjectKey{Name: Name}, &role); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return []metav1.OwnerReference{{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole", Name: Name, UID: role.UID}}, nil
}
