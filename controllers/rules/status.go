package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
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
	"sigs.k8s.io/controller-runtime/pkg/source"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/registration"
	"dragnet/controllers/singleton"
	"dragnet/core/engine"
	"dragnet/core/redact"
)

const (
	// LoaderLag is the wait for the Loader, which hears of a change at the same time as a controller.
	LoaderLag = 10 * time.Millisecond
	// maxMessage is the most that the API server accepts in a condition.
	maxMessage = 32768
	// writers is how many statuses are written at once, as each waits for etcd.
	writers = 8
)

// Progress is how far the work on a rule's generated objects has come.
type Progress struct {
	registration.Condition
	// Status is nil once nothing of the rule is left.
	Status *v1beta1.GenerateStatus
}

// Generator keeps the objects of Generate rules.
type Generator interface {
	// Progress reports false until it has something to say about this version of the rule.
	Progress(*Stored) (Progress, bool)
	// Changes names the rules of which Progress has another answer.
	Changes() source.Source
}

// Reporter counts the stored objects that break rules.
type Reporter interface {
	// Report reports false until it has judged by this version of the rule. The status is nil if the rule has none.
	Report(*Stored) (*v1beta1.ReportStatus, bool)
	// Changes names the rules of which Report may have another answer.
	Changes() source.Source
}

// StatusWriter is the one place where a ModRule's status is written. It runs on the leader, and writes
// only what has changed.
type StatusWriter struct {
	client       client.Client
	loader       *Loader
	registration *registration.Reconciler
	settings     engine.Settings
	cluster      *cluster.Cluster
	generator    Generator
	reporter     Reporter
	// reported is the latest state whose changes were queued.
	reported atomic.Pointer[registration.State]
}

// NewStatusWriter adds a StatusWriter to mgr.
func NewStatusWriter(
	mgr manager.Manager, loader *Loader, reg *registration.Reconciler,
	settings engine.Settings, cluster *cluster.Cluster, generator Generator, reporter Reporter,
) (*StatusWriter, error) {
	w := &StatusWriter{client: mgr.GetClient(), loader: loader, registration: reg, settings: settings, cluster: cluster,
		generator: generator, reporter: reporter}
	inNamespace := func(ctx context.Context, namespace client.Object) []reconcile.Request {
		return w.rulesIn(ctx, namespace.GetName())
	}
	w.reported.Store(reg.State())
	options := singleton.Options(true)
	options.MaxConcurrentReconciles = writers
	if err := w.followExceptions(mgr); err != nil {
		return nil, err
	}
	return w, builder.ControllerManagedBy(mgr).Named("status").For(&Stored{}).WithOptions(options).
		WatchesRawSource(cluster.Namespaces.Events(handler.EnqueueRequestsFromMapFunc(inNamespace))).
		WatchesRawSource(cluster.LookupsChanged.Source()).
		WatchesRawSource(loader.toReport.Source()).
		WatchesRawSource(generator.Changes()).
		WatchesRawSource(reporter.Changes()).
		WatchesRawSource(reg.Changed.Source(w.affected)).Complete(w)
}

// affected returns the rules of which the registration has news.
func (w *StatusWriter) affected(ctx context.Context) (requests []reconcile.Request) {
	state := w.registration.State()
	changed, all := state.ChangedSince(w.reported.Swap(state))
	if all {
		return w.rulesIn(ctx, metav1.NamespaceAll)
	}
	for r := range changed {
		requests = append(requests, reconcile.Request{Namespace: r.Namespace, Name: r.Name})
	}
	return requests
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
	var stored Stored
	if err := w.client.Get(ctx, request.NamespacedName, &stored); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	loaded, current := w.loader.entryOf(&stored)
	if !current {
		return reconcile.Result{RequeueAfter: LoaderLag}, nil
	}
	progress, progressed := w.generator.Progress(&stored)
	v, decided := w.judge(loaded, progress.Condition)
	if !decided {
		// The registration or the generator will bring the rule back here. A restart thus changes no status.
		return reconcile.Result{}, nil
	}
	again := noteExpiredEntries(&v, loaded.compiled, time.Now())
	status := stored.ReadStatus()
	status.Report = w.reportOf(loaded, status)
	setReady(&status, v, stored.Generation)
	if progressed {
		status.Generate = progress.Status
	}
	if err := w.writeStatus(ctx, &stored, stored.ReadStatus(), status); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: again}, nil
}

func setReady(status *v1beta1.ModRuleStatus, v registration.Condition, generation int64) {
	ready := metav1.Condition{
		Type: v1beta1.ConditionReady, Status: metav1.ConditionFalse, Reason: v.Reason,
		Message: redact.Shorten(v.Message, maxMessage), ObservedGeneration: generation,
	}
	if v.Ready {
		ready.Status = metav1.ConditionTrue
	}
	status.ObservedGeneration = generation
	meta.SetStatusCondition(&status.Conditions, ready)
}

// reportOf keeps the stored report while its counts hold, or while a new leader has yet to count. It drops that of an earlier spec.
func (w *StatusWriter) reportOf(loaded entry, stored v1beta1.ModRuleStatus) *v1beta1.ReportStatus {
	before := stored.Report
	if stored.ObservedGeneration != loaded.stored.Generation {
		before = nil
	}
	report, counted := w.reporter.Report(loaded.stored)
	switch {
	case loaded.inEffect() == nil:
		return nil
	case !counted || report.HasCountsOf(before):
		return before
	}
	return report
}

func (w *StatusWriter) judge(loaded entry, generating registration.Condition) (v registration.Condition, decided bool) {
	if loaded.stopped.Reason != "" {
		return loaded.stopped, true
	}
	if len(loaded.errors) > 0 {
		return registration.Condition{Reason: v1beta1.ReasonInvalid, Message: errorLines(loaded.errors)}, true
	}
	v, decided = generating, generating.Reason != ""
	if loaded.compiled.Type != v1beta1.TypeGenerate {
		v, decided = w.registration.State().Of(loaded.compiled)
	}
	if reason, message := w.cluster.LookupProblem(loaded.compiled.AsWritten()); v.Ready && reason != "" {
		v = registration.Condition{Reason: reason, Message: message}
	}
	ignored := registration.Condition{Reason: v1beta1.ReasonNamespaceIgnored}
	switch namespace := loaded.compiled.Namespace; {
	case v.Reason == v1beta1.ReasonDisabled || namespace == w.settings.SystemNamespace:
		return v, decided
	case !w.settings.Sends(namespace):
		ignored.Message = "The rule's namespace is one of Dragnet's --ignored-namespaces."
	case w.cluster.OptedOut(namespace):
		ignored.Message = fmt.Sprintf("The rule's namespace is labelled %s=true.", v1beta1.IgnoreLabel)
	default:
		return v, decided
	}
	return ignored, decided
}

func errorLines(errs field.ErrorList) string {
	lines := make([]string, len(errs))
	for i, err := range errs {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

func (w *StatusWriter) writeStatus(ctx context.Context, stored client.Object, before, status v1beta1.ModRuleStatus) error {
	if equality.Semantic.DeepEqual(status, before) {
		return nil
	}
	statusJSON, err := json.Marshal(status)
	if err != nil {
		return err
	}
	// The version keeps this status from landing on a newer spec.
	patch := fmt.Appendf(nil, `[{"op":"replace","path":"/metadata/resourceVersion","value":%q},{"op":"add","path":"/status","value":%s}]`,
		stored.GetResourceVersion(), statusJSON)
	err = w.client.Status().Patch(ctx, stored, client.RawPatch(types.JSONPatchType, patch))
	if apierrors.IsConflict(err) {
		return nil // the watch will bring the newer version
	}
	return client.IgnoreNotFound(err)
}
