package generate

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/controllers/cluster"
)

const (
	// UninstallLease names the Lease that the chart's hook creates in the system namespace to announce an uninstall.
	UninstallLease = "dragnet-uninstall"
	// uninstallPeriod is how long after that Dragnet takes the uninstall to have been called off.
	uninstallPeriod = time.Minute
)

// watchForUninstall has every rule drop its finalizer when an uninstall is announced. Only the creation of the Lease
// announces one. A Lease that is there when this replica begins to lead was left behind, and means nothing.
func (c *Controller) watchForUninstall(ctx context.Context) error {
	leases := coordinationv1.SchemeGroupVersion.WithResource("leases")
	source := cluster.Source{Resource: leases, Namespace: c.settings.SystemNamespace, Name: UninstallLease}
	c.cluster.NewWatcher(func(*cluster.Object) {}).Watch(source)
	leaseCache := c.cluster.Cache(source)
	select {
	case <-leaseCache.Loaded():
	case <-ctx.Done():
		return nil
	}
	leftBehind := leaseCache.Get(c.settings.SystemNamespace, UninstallLease)
	announce := func(_ context.Context, created event.CreateEvent, _ workqueue.TypedRateLimitingInterface[reconcile.Request]) {
		if leftBehind != nil && created.Object.GetUID() == leftBehind.UID {
			return
		}
		c.uninstallAnnounced.Store(new(time.Now()))
		for _, r := range c.allStates() {
			r.reconcileSoon()
		}
	}
	return leaseCache.Events(handler.Funcs{CreateFunc: announce}).Start(ctx, nil)
}
