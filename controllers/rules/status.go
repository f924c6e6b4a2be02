package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/api/v1beta1"
	"dragnet/controllers/refs"
	"dragnet/controllers/registration"
)

const (
	// loaderLag is the wait for the Loader, which hears of a change at the same time as this controller.
	loaderLag = 10 * time.Millisecond
	// maxMessage is the most that the API server accepts in a condition.
	maxMessage = 32768
)

// StatusWriter is the one place where a ModRule's status is written. It runs on the leader, and writes
// only what has changed.
type StatusWriter struct {
	client       client.Client
	loader       *Loader
	registration *registration.Reconciler
	settings     registration.Settings
	cluster      *refs.Cluster
}

// NewStatusWriter adds a StatusWriter to mgr.
func NewStatusWriter(
	mgr manager.Manager, loader *Loader, reg *registration.Reconciler, settings registration.Settings, cluster *refs.Cluster,
) (*StatusWriter, error) {
	w := &StatusWriter{client: mgr.GetClient(), loader: loader, registration: reg, settings: settings, cluster: cluster}
	inNamespace := func(ctx context.Context, namespace client.Object) []reconcile.Request {
		return w.rulesIn(ctx, namespace.GetName())
	}
	everywhere := func(ctx context.Context) []reconcile.Request { return w.rulesIn(ctx, metav1.NamespaceAll) }
	return w, builder.ControllerManagedBy(mgr).Named("status").For(&Stored{}).
		WatchesRawSource(cluster.NamespaceEvents(handler.EnqueueRequestsFromMapFunc(inNamespace))).
		WatchesRawSource(reg.Changed.Source(everywhere)).Complete(w)
}

func (w *StatusWriter) rulesIn(ctx context.Context, namespace string) []reconcile.Request {
	var list storedList
	if err := w.client.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list ModRules")
	}
	requests := make([]reconcile.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}

// Reconcile brings one rule's status up to date.
func (w *StatusWriter) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	state := w.registration.State()
	if state == (registration.State{}) {
		// The first attempt will bring every rule back here. A restart thus changes no status.
		return reconcile.Result{}, nil
	}
	var stored Stored
	if err := w.client.Get(ctx, request.NamespacedName, &stored); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	errs, current := w.loader.compileErrors(&stored)
	if !current {
		return reconcile.Result{RequeueAfter: loaderLag}, nil
	}
	return reconcile.Result{}, w.write(ctx, &stored, w.ready(stored.Namespace, errs, state))
}

func (w *StatusWriter) ready(namespace string, errs field.ErrorList, state registration.State) metav1.Condition {
	notReady := func(reason, message string) metav1.Condition {
		return metav1.Condition{Type: v1beta1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason, Message: shorten(message)}
	}
	tenant := namespace != w.settings.SystemNamespace
	switch {
	case len(errs) > 0:
		lines := make([]string, len(errs))
		for i, err := range errs {
			lines[i] = err.Error()
		}
		return notReady(v1beta1.ReasonInvalid, strings.Join(lines, "\n"))
	case tenant && slices.Contains(w.settings.IgnoredNamespaces, namespace):
		return notReady(v1beta1.ReasonNamespaceIgnored, "The rule's namespace is one of Dragnet's --ignored-namespaces.")
	case tenant && w.cluster.OptedOut(namespace):
		return notReady(v1beta1.ReasonNamespaceIgnored, fmt.Sprintf("The rule's namespace is labelled %s=true.", v1beta1.IgnoreLabel))
	case !state.InPlace:
		return notReady(v1beta1.ReasonNotRegistered, state.Problem)
	}
	return metav1.Condition{Type: v1beta1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1beta1.ReasonActive, Message: "The rule is in effect."}
}

func shorten(message string) string {
	const cut = " [cut short]"
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage-len(cut)], "") + cut
}

func (w *StatusWriter) write(ctx context.Context, stored *Stored, ready metav1.Condition) error {
	var status v1beta1.ModRuleStatus
	if json.Unmarshal(stored.Status, &status) != nil {
		status = v1beta1.ModRuleStatus{} // it is absent, or someone wrote one that must be replaced
	}
	ready.ObservedGeneration = stored.Generation
	if !meta.SetStatusCondition(&status.Conditions, ready) && status.ObservedGeneration == stored.Generation {
		return nil
	}
	status.ObservedGeneration = stored.Generation
	statusJSON, err := json.Marshal(status)
	if err != nil {
		return err
	}
	// The version keeps this status from landing on a newer spec.
	patch, err := json.Marshal(Stored{ObjectMeta: metav1.ObjectMeta{ResourceVersion: stored.ResourceVersion}, Status: statusJSON})
	if err != nil {
		return err
	}
	err = w.client.Status().Patch(ctx, stored, client.RawPatch(types.MergePatchType, patch))
	if apierrors.IsConflict(err) {
		return nil // the watch will bring the newer version
	}
	return client.IgnoreNotFound(err)
}
