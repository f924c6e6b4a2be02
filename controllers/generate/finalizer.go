package generate

import (
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rules"
	"dragnet/controllers/watch"
	"dragnet/core/kube/guard"
)

// noticePeriod is how long after the notice of an uninstall Dragnet takes it to have been called off.
const noticePeriod = time.Minute

var definitions = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// NoticeLease names the Lease that the chart's hook creates in the system namespace, and at once deletes, to announce an uninstall.
const NoticeLease = "dragnet-uninstall"

// awaitNotice has every rule let go when an uninstall is announced.
func (g *Generator) awaitNotice(ctx context.Context) error {
	from := watch.Origin{Resource: coordinationv1.SchemeGroupVersion.WithResource("leases"), Namespace: g.settings.SystemNamespace, Name: NoticeLease}
	defer watch.Start(g.dynamic, from, func(lease *watch.Object) {
		if lease != nil {
			g.noticed.Store(new(time.Now()))
			g.each(func(r *run) { r.wake(0) })
		}
	}).Stop()
	<-ctx.Done()
	return nil
}

func isHeld(stored *rules.Stored) bool {
	return slices.Contains(stored.Finalizers, v1beta1.GenerateFinalizer)
}

// Hold adds the finalizer of Generate rules to a rule, or takes it away.
func Hold(ctx context.Context, c client.Client, modRule client.Object, held bool) error {
	before, change := modRule.DeepCopyObject().(client.Object), controllerutil.RemoveFinalizer
	if held {
		change = controllerutil.AddFinalizer
	}
	if !change(modRule, v1beta1.GenerateFinalizer) {
		return nil
	}
	return c.Patch(ctx, modRule, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// borrowing reports whether a rule is still there to give back its fields.
func (g *Generator) borrowing(ctx context.Context, key client.ObjectKey) bool {
	stored := &rules.Stored{}
	return g.client.Get(ctx, key, stored) == nil && isHeld(stored)
}

// leaving returns why the rule must be let go with its objects in place, or "". In these cases it is not the
// rule that someone wants gone, but Dragnet or a whole namespace, and the right to remove the finalizer goes next.
func (p *pass) leaving(ctx context.Context) (why string, err error) {
	if at := p.noticed.Load(); at != nil && time.Since(*at) < noticePeriod {
		return "Dragnet is being uninstalled.", nil
	}
	// Before the clean-up begins, what decides on it is read live: it reaches the caches in no fixed order.
	deciding := p.stored.DeletionTimestamp != nil && p.mode != closing
	for _, name := range []string{p.settings.SystemNamespace, p.key.Namespace} {
		namespace := p.cluster.KnownNamespace(name)
		if deciding {
			if namespace, err = p.cluster.LiveNamespace(ctx, name); err != nil {
				return "", err
			}
		}
		if guard.Terminating(namespace) {
			return "The namespace " + name + " is being deleted.", nil
		}
	}
	if !deciding {
		return "", nil
	}
	list, err := p.dynamic.Resource(definitions).List(ctx, metav1.ListOptions{
		FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, "modrules."+v1beta1.GroupVersion.Group).String(),
	})
	if err == nil && (len(list.Items) == 0 || list.Items[0].GetDeletionTimestamp() != nil) {
		return "The CRD of ModRules is being deleted.", nil
	}
	return "", err
}
